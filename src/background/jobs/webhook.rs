//! Tells the configured URL of every job that ends, at least once, with a signature.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use super::{Jobs, retry_pause};
use crate::api;
use crate::error::{Error, Reason, Result};
use crate::model::time;
use crate::outbound::Client;

const TIMEOUT: Duration = Duration::from_secs(10);
/// The pause between calls grows to an hour.
const MAX_RETRY_MILLIS: i64 = 3_600_000;
/// About three days of calls, so that an outage over a weekend loses nothing.
const MAX_CALLS: u32 = 84;
/// A delete can end a job without ringing the bell, so an idle sender looks this often.
const IDLE_PAUSE: Duration = Duration::from_secs(2);

impl Jobs {
    pub(super) fn call_webhooks(&self) {
        let client = Client::trusting("");
        self.repeat(|| {
            self.call_next(&client).unwrap_or_else(|error| {
                tracing::warn!(%error, "the webhook's calls cannot be read or recorded");
                IDLE_PAUSE
            })
        });
    }

    /// Makes the call that is due, if any, and returns how long to wait for the next.
    fn call_next(&self, client: &Client) -> Result<Duration> {
        let store = &self.store;
        let Some(owed) = store.read()?.jobs().next_call()? else { return Ok(IDLE_PAUSE) };
        if self.settings().webhook_url.is_empty() {
            return store.change_jobs(|table| table.settle_all_calls()).map(|()| IDLE_PAUSE);
        }
        if let Ok(wait @ 1..) = u64::try_from(owed.due - time::now_millis()) {
            return Ok(Duration::from_millis(wait).min(IDLE_PAUSE));
        }
        let job = self.describe(&store.read()?.jobs(), owed.job)?;
        let id = job.id.clone();
        let outcome = self.call(client, job);
        let calls = owed.attempts + 1;
        match &outcome {
            Ok(()) => store.change_jobs(|table| table.settle_call(owed.job))?,
            Err(_) if self.stopping() => {}
            Err(error) if calls >= MAX_CALLS => {
                tracing::error!(job = id, calls, %error, "the webhook was given up for this job");
                store.change_jobs(|table| table.settle_call(owed.job))?;
            }
            Err(error) => {
                tracing::warn!(job = id, calls, %error, "the webhook failed and will be called again");
                store.change_jobs(|table| table.postpone_call(owed.job, time::now_millis() + pause_after(calls)))?;
            }
        }
        *self.webhook_problem.lock() = outcome.err().map(|error| error.message);
        Ok(Duration::ZERO)
    }

    fn call(&self, client: &Client, job: api::Job) -> Result<()> {
        let settings = self.settings();
        let (id, timestamp) = (job.id.clone(), (time::now_millis() / 1000).to_string());
        let body = serde_json::to_string(&api::WatchJobResponse { job: Some(job) }).map_err(internal)?;
        let signature = sign(settings.webhook_secret.reveal(), &format!("{id}.{timestamp}.{body}"))?;
        let headers = [
            ("content-type", "application/json"),
            ("webhook-id", &id),
            ("webhook-timestamp", &timestamp),
            ("webhook-signature", &signature),
        ];
        match client.post(&settings.webhook_url, &headers, body, TIMEOUT, self.threads.lifetime())? {
            200..300 => Ok(()),
            status => Err(Error::new(Reason::FetchFailed, format!("it answered HTTP {status}"))),
        }
    }
}

fn pause_after(calls: u32) -> i64 {
    retry_pause(calls, MAX_RETRY_MILLIS)
}

fn sign(secret: &str, message: &str) -> Result<String> {
    let mac = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).map_err(internal)?.chain_update(message);
    Ok(format!("v1,{}", BASE64_STANDARD.encode(mac.finalize().into_bytes())))
}

fn internal(cause: impl std::fmt::Display) -> Error {
    Error::new(Reason::Internal, cause.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calls_back_off_from_a_second_to_an_hour_and_last_three_days() {
        assert_eq!([1, 2, 3, 13, 80].map(pause_after), [1000, 2000, 4000, 3_600_000, 3_600_000]);
        assert_eq!((1..MAX_CALLS).map(pause_after).sum::<i64>() / 3_600_000, 72);
    }
}
