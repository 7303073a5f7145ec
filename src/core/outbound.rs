//! One HTTP request to another server, bounded in time and size. It follows no redirect and uses no proxy,
//! since either would take the choice of address away from the caller.

use std::io::Read;
use std::sync::{Arc, LazyLock, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use rustls::pki_types::CertificateDer;
use ureq::http::Response;
use ureq::tls::{Certificate, TlsConfig};
use ureq::unversioned::resolver::{DefaultResolver, Resolver};
use ureq::unversioned::transport::DefaultConnector;
use ureq::{Agent, Body};
use url::Url;

use crate::error::{Error, Reason, Result};
use crate::model::Task;

/// The name by which robots.txt addresses this program.
pub const PRODUCT: &str = "corpusd";
/// How soon a waiting caller notices that its task was cancelled.
pub const POLL: Duration = Duration::from_millis(50);

/// Set up at its first request, since reading the system's certificates would slow every command down.
pub struct Client(LazyLock<Agent, Box<dyn FnOnce() -> Agent + Send>>);

/// Mozilla's roots, and the system's, which hold a firm's own authority. One that cannot be read is left out.
pub fn trusted_roots() -> Vec<CertificateDer<'static>> {
    [webpki_root_certs::TLS_SERVER_ROOT_CERTS, &rustls_native_certs::load_native_certs().certs].concat()
}

#[expect(deprecated, reason = "ring has no post-quantum key exchange, but builds with a C compiler alone")]
pub fn cryptography() -> Arc<rustls::crypto::CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

pub struct Reply {
    pub status: u16,
    pub content_type: String,
    pub location: Option<String>,
    /// How long the server asks to be left alone, by `Retry-After` or by a quota that is used up.
    pub retry_after: Option<Duration>,
    /// Decompressed. Empty unless the status is 2xx.
    pub body: Vec<u8>,
    /// The body went on beyond the limit.
    pub cut: bool,
}

impl Client {
    /// For addresses that the operator configured.
    pub fn trusting(contact: &str) -> Self {
        Self::new(contact, DefaultResolver::default())
    }

    /// A `resolver` refuses an address by returning one of our errors as `ureq::Error::Other`.
    pub fn new(contact: &str, resolver: impl Resolver) -> Self {
        let contact = if contact.is_empty() { String::new() } else { format!("; {contact}") };
        Self(LazyLock::new(Box::new(move || Self::agent(&contact, resolver))))
    }

    fn agent(contact: &str, resolver: impl Resolver) -> Agent {
        let roots = trusted_roots().into_iter().map(|root| Certificate::from_der(&root).to_owned());
        let config = Agent::config_builder()
            .user_agent(format!("{PRODUCT}/{} (text reuse checker{contact})", env!("CARGO_PKG_VERSION")))
            .tls_config(
                TlsConfig::builder()
                    .root_certs(roots.into())
                    .unversioned_rustls_crypto_provider(cryptography())
                    .build(),
            )
            .proxy(None)
            .max_redirects(0)
            .http_status_as_error(false)
            // Requests to one host are far apart, and a stale connection would fail a sound page.
            .max_idle_connections(0)
            .build();
        Agent::with_parts(config, DefaultConnector::default(), resolver)
    }

    pub fn get(
        &self,
        url: &Url,
        headers: &[(&str, &str)],
        limit: u64,
        timeout: Duration,
        task: &Task,
    ) -> Result<Reply> {
        let mut request = self.0.get(url.as_str()).config().timeout_global(Some(within(timeout, task))).build();
        for &(name, value) in headers {
            request = request.header(name, value);
        }
        abandonable(task, move || read(request.call()?, limit))
    }

    /// Returns the status, and the rest that the server asks for.
    pub fn post(
        &self,
        url: &str,
        headers: &[(&str, &str)],
        body: String,
        timeout: Duration,
        task: &Task,
    ) -> Result<(u16, Option<Duration>)> {
        let mut request = self.0.post(url).config().timeout_global(Some(within(timeout, task))).build();
        for &(name, value) in headers {
            request = request.header(name, value);
        }
        abandonable(task, move || read(request.send(body)?, 0).map(|reply| (reply.status, reply.retry_after)))
    }
}

/// A little beyond the task's deadline at most, so that it is the task which reports running out.
fn within(timeout: Duration, task: &Task) -> Duration {
    task.deadline().map_or(timeout, |end| timeout.min(end.saturating_duration_since(Instant::now()) + POLL))
}

/// A blocked socket cannot be interrupted, so the call runs on a thread that a cancelled task leaves to time out.
fn abandonable<T: Send + 'static>(
    task: &Task,
    call: impl FnOnce() -> Result<T, ureq::Error> + Send + 'static,
) -> Result<T> {
    task.proceed()?;
    let (sender, receiver) = mpsc::channel();
    let spawned = thread::Builder::new().name("http".to_owned()).spawn(move || drop(sender.send(call())));
    spawned.map_err(|cause| failed(format!("no thread could be started for it ({cause})")))?;
    loop {
        match receiver.recv_timeout(POLL) {
            Ok(Ok(value)) => return Ok(value),
            Ok(Err(error)) => return Err(task.proceed().err().unwrap_or_else(|| explain(error))),
            Err(mpsc::RecvTimeoutError::Timeout) => task.proceed()?,
            Err(mpsc::RecvTimeoutError::Disconnected) => return Err(failed("its answer could not be understood")),
        }
    }
}

fn read(response: Response<Body>, limit: u64) -> Result<Reply, ureq::Error> {
    let (head, body) = response.into_parts();
    let header = |name| head.headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned());
    let numbers = |name| -> Vec<u64> {
        header(name).unwrap_or_default().split(',').filter_map(|number| number.trim().parse().ok()).collect()
    };
    let reset =
        quota_reset(&numbers("x-ratelimit-limit"), &numbers("x-ratelimit-remaining"), &numbers("x-ratelimit-reset"));
    let mut bytes = Vec::new();
    if head.status.is_success() && limit > 0 {
        body.into_reader().take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
    }
    Ok(Reply {
        status: head.status.as_u16(),
        content_type: header("content-type").unwrap_or_default(),
        location: header("location"),
        retry_after: header("retry-after").and_then(|value| retry_after(&value, jiff::Timestamp::now())).or(reset),
        cut: bytes.len() as u64 > limit,
        body: bytes,
    })
}

/// The header holds either seconds or a date.
fn retry_after(value: &str, now: jiff::Timestamp) -> Option<Duration> {
    let seconds = value.trim().parse().ok().or_else(|| {
        let date = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(value.trim()).ok()?;
        Some(u64::try_from(date.as_second() - now.as_second()).unwrap_or(0))
    });
    seconds.map(Duration::from_secs)
}

/// Each list has a value for each quota, as for a second and for a month. A limit of 0 is no limit.
fn quota_reset(limits: &[u64], remaining: &[u64], resets: &[u64]) -> Option<Duration> {
    let quotas = remaining.iter().zip(resets).enumerate();
    let used_up = quotas.filter(|&(place, (&left, _))| left == 0 && limits.get(place) != Some(&0));
    // Some servers give the time of the reset, and others the seconds until it. No quota lasts 30 years.
    let now = crate::model::time::now_millis() as u64 / 1000;
    let rest = |reset: u64| if reset > 1_000_000_000 { reset.saturating_sub(now) } else { reset };
    used_up.map(|(_, (_, &reset))| Duration::from_secs(rest(reset))).max()
}

pub fn failed(message: impl Into<String>) -> Error {
    Error::new(Reason::FetchFailed, message)
}

/// No message repeats the URL, which may hold a password or the words of a query.
fn explain(error: ureq::Error) -> Error {
    match error {
        ureq::Error::Other(cause) => {
            cause.downcast::<Error>().map_or_else(|other| failed(other.to_string()), |own| *own)
        }
        ureq::Error::Timeout(_) => failed("it did not answer in full within the time allowed"),
        ureq::Error::HostNotFound => failed("its host name is unknown"),
        ureq::Error::BadUri(_) | ureq::Error::Http(_) => failed("its address is malformed"),
        ureq::Error::Io(cause) => failed(format!("the connection failed ({cause})")),
        other => failed(format!("the request failed ({other})")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let now = "2025-01-01T00:00:00Z".parse().unwrap();
        let seconds = |value| retry_after(value, now).map(|wait| wait.as_secs());
        assert_eq!(seconds(" 120"), Some(120));
        assert_eq!(seconds("Wed, 01 Jan 2025 00:01:30 GMT"), Some(90));
        assert_eq!(seconds("Tue, 31 Dec 2024 00:00:00 GMT"), Some(0));
        assert_eq!(seconds("soon"), None);
    }

    #[test]
    fn only_a_quota_that_is_used_up_asks_for_a_wait() {
        assert_eq!(quota_reset(&[1, 2000], &[0, 15], &[1, 9000]), Some(Duration::from_secs(1)));
        assert_eq!(quota_reset(&[1, 2000], &[0, 0], &[1, 9000]), Some(Duration::from_secs(9000)));
        assert_eq!(quota_reset(&[50, 0], &[49, 0], &[1, 9000]), None);
    }
}
