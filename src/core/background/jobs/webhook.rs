//! Tells the configured URL of every job that ends and every verdict, at least once, with a signature.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use super::{DAY_MILLIS, Jobs, retry_pause};
use crate::api;
use crate::error::{Error, Reason, Result};
use crate::model::time;
use crate::outbound::Client;

const TIMEOUT: Duration = Duration::from_secs(10);
/// The pause between calls grows to an hour.
const MAX_RETRY_MILLIS: i64 = 3_600_000;
/// About three days of calls, so that an outage over a weekend loses nothing.
const MAX_CALLS: u32 = 84;
/// The receiver has gone for good, and wants no further call.
const GONE: u16 = 410;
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
            // Another node may have the webhook, and is given its three days.
            let before = time::now_millis() + MAX_RETRY_MILLIS
                - store.left_to_others(i64::from(MAX_CALLS + 1) * MAX_RETRY_MILLIS);
            let settle = || store.change_jobs(|table| table.settle_calls_before(before));
            return (owed.due <= before).then(settle).transpose().map(|_| IDLE_PAUSE);
        }
        if !store.lease("webhook")? {
            return Ok(IDLE_PAUSE);
        }
        if let Ok(wait @ 1..) = u64::try_from(owed.due - time::now_millis()) {
            return Ok(Duration::from_millis(wait).min(IDLE_PAUSE));
        }
        let reader = store.read()?;
        let job = self.describe(&reader.jobs(), owed.job)?;
        let review = owed.review.map(|id| reader.jobs().logged_review(id)).transpose()?.flatten();
        drop(reader);
        let (id, calls) = (job.id.clone(), owed.attempts + 1);
        let answer = self.call(client, job, review);
        let asked_to_wait =
            answer.as_ref().ok().and_then(|(_, wait)| *wait).unwrap_or_default().as_millis().min(DAY_MILLIS as u128)
                as i64;
        let is_gone = matches!(answer, Ok((GONE, _)));
        let outcome = answer.and_then(|(status, _)| match status {
            200..300 => Ok(()),
            status => Err(Error::new(Reason::FetchFailed, format!("it answered HTTP {status}"))),
        });
        match &outcome {
            Ok(()) => store.change_jobs(|table| table.settle_call(owed.id))?,
            Err(_) if self.stopping() => {}
            Err(error) if calls >= MAX_CALLS || is_gone => {
                tracing::error!(job = id, calls, %error, "the webhook was given up for this job");
                store.change_jobs(|table| table.settle_call(owed.id))?;
            }
            Err(error) => {
                tracing::warn!(job = id, calls, %error, "the webhook failed and will be called again");
                let due = time::now_millis() + pause_after(calls).max(asked_to_wait);
                store.change_jobs(|table| table.postpone_call(owed.id, due))?;
            }
        }
        *self.webhook_problem.lock() = outcome.err().map(|error| error.message);
        Ok(Duration::ZERO)
    }

    /// Gives the answer's status, and how long it asks to be left alone.
    fn call(&self, client: &Client, job: api::Job, review: Option<api::Review>) -> Result<(u16, Option<Duration>)> {
        let (settings, timestamp) = (self.settings(), (time::now_millis() / 1000).to_string());
        let (id, body) = match review {
            None => (job.id.clone(), serde_json::to_string(&api::WatchJobResponse { job: Some(job) })),
            Some(review) => {
                let id = format!("{}-verdict-{}-{}", job.id, review.member, review.revision);
                let report = job.reports.iter().find(|report| report.member == review.member).cloned();
                let (api::Job { id: job_id, request_id, order_id, .. }, review) = (job, Some(review));
                (
                    id,
                    serde_json::to_string(&api::VerdictEvent {
                        r#type: "report.verdict".to_owned(),
                        job_id,
                        request_id,
                        order_id,
                        review,
                        report,
                    }),
                )
            }
        };
        let body = body.map_err(internal)?;
        let signature = sign(&settings.webhook_key().unwrap_or_default(), &format!("{id}.{timestamp}.{body}"))?;
        let headers = [
            ("content-type", "application/json"),
            ("webhook-id", &id),
            ("webhook-timestamp", &timestamp),
            ("webhook-signature", &signature),
        ];
        client.post(&settings.webhook_url, &headers, body, TIMEOUT, self.threads.lifetime())
    }
}

fn pause_after(calls: u32) -> i64 {
    retry_pause(calls, MAX_RETRY_MILLIS)
}

fn sign(key: &[u8], message: &str) -> Result<String> {
    let mac = Hmac::<Sha256>::new_from_slice(key).map_err(internal)?.chain_update(message);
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
