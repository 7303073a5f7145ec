//! Fetches one page politely. Every redirect is judged like the first address.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use regex::bytes::Regex;
use url::Url;

use super::pace::Pacer;
use super::robots::{self, Robots};
use super::{address, urls};
use crate::config::WebSettings;
use crate::error::{Error, Reason, Result};
use crate::model::Task;
use crate::outbound::{Client, Reply, failed};

/// What RFC 9309 asks for robots.txt, and more than honest pages need.
const MAX_REDIRECTS: usize = 5;
/// The rest given to a host that answers 429 without saying for how long.
const DEFAULT_REST: Duration = Duration::from_secs(5);
/// A page's head lies within this many bytes.
const HEAD_BYTES: usize = 16 << 10;
const LONGEST_REFRESH_SECONDS: f32 = 10.0;
const ACCEPT: [(&str, &str); 1] = [("accept", "text/html, application/pdf, text/plain, */*;q=0.5")];

pub struct Fetcher {
    settings: WebSettings,
    client: Client,
    pub(super) pacer: Pacer,
    robots: Robots,
}

pub struct Download {
    /// Where the redirects ended.
    pub url: Url,
    pub content_type: String,
    pub bytes: Vec<u8>,
}

impl Fetcher {
    pub fn new(settings: &WebSettings) -> Self {
        let client =
            Client::new(&settings.contact, address::PublicOnly { allowed: settings.allowed_addresses.clone() });
        Self { settings: settings.clone(), client, pacer: Pacer::default(), robots: Robots::default() }
    }

    /// Refuses a host that the operator did not list, before it is even looked up.
    pub fn admit(&self, url: &Url) -> Result<()> {
        if address::is_listed(url.host_str().unwrap_or_default(), &self.settings.only_hosts) {
            return Ok(());
        }
        Err(Error::new(Reason::FetchRefused, "its host is not in web.only_hosts"))
    }

    pub fn fetch(&self, url: &Url, task: &Task) -> Result<Download> {
        let limit = self.settings.max_page_bytes;
        let consult = |url: &Url| {
            self.robots.consult(url, task, |file| {
                Ok(self.follow(file, robots::MAX_BYTES, task, &|_| Ok(Duration::ZERO))?.map(|(_, reply)| reply))
            })
        };
        let (url, reply) = self
            .follow(url.clone(), limit, task, &consult)?
            .ok_or_else(|| failed(format!("it redirects more than {MAX_REDIRECTS} times")))?;
        match reply.status {
            202 => Err(failed("it answered HTTP 202, and not with the page")),
            200..300 if reply.cut => {
                Err(Error::new(Reason::TooLarge, format!("it is larger than web.max_page_bytes, {limit} bytes")))
            }
            200..300 => Ok(Download { url, content_type: reply.content_type, bytes: reply.body }),
            status => Err(failed(format!("it answered HTTP {status}"))),
        }
    }

    /// The answer at the end of the redirects, or nothing if they do not end.
    /// `consult` may refuse each address, and gives the pause that its site asks for.
    fn follow(
        &self,
        mut url: Url,
        limit: u64,
        task: &Task,
        consult: &dyn Fn(&Url) -> Result<Duration>,
    ) -> Result<Option<(Url, Reply)>> {
        let mut time_left = Duration::from_secs(self.settings.timeout_seconds.into());
        for _ in 0..=MAX_REDIRECTS {
            self.admit(&url)?;
            let pause = consult(&url)?.max(Duration::from_millis(self.settings.host_interval_ms.into()));
            let mut reply = self.request(&url, limit, pause, &mut time_left, task)?;
            if asks_for_rest(&reply) {
                reply = self.request(&url, limit, pause, &mut time_left, task)?;
            }
            match (reply.status, reply.location.clone().filter(|_| reply.status != 200).or_else(|| refresh(&reply))) {
                (200 | 301..=303 | 307 | 308, Some(location)) => {
                    let target = url.join(&location).ok().and_then(urls::fetchable);
                    url = target.ok_or_else(|| failed("it redirects to something that is not a web address"))?;
                }
                _ => return Ok(Some((url, reply))),
            }
        }
        Ok(None)
    }

    /// Waiting for the host's turn does not use up `time_left`.
    fn request(&self, url: &Url, limit: u64, pause: Duration, time_left: &mut Duration, task: &Task) -> Result<Reply> {
        let host = url.host_str().unwrap_or_default();
        self.pacer.take_turn(host, pause, task)?;
        let started = Instant::now();
        let reply = self.client.get(url, &ACCEPT, limit, *time_left, task)?;
        *time_left = time_left.saturating_sub(started.elapsed());
        if asks_for_rest(&reply) {
            self.pacer.hold(host, reply.retry_after.unwrap_or(DEFAULT_REST));
        }
        Ok(reply)
    }
}

fn asks_for_rest(reply: &Reply) -> bool {
    reply.status == 429 || (reply.status == 503 && reply.retry_after.is_some())
}

/// Where a page sends its reader at once. A later refresh only reloads a page that is there to be read.
fn refresh(reply: &Reply) -> Option<String> {
    static TAG: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r#"(?i-u)<meta\s[^>]*http-equiv\s*=\s*["']?refresh[^>]*>"#).ok());
    let head = &reply.body[..reply.body.len().min(HEAD_BYTES)];
    let tag = TAG.as_ref()?.find(head).filter(|_| reply.content_type.contains("html"))?;
    // A browser that runs scripts ignores what stands in "noscript".
    let before = String::from_utf8_lossy(&head[..tag.start()]).to_ascii_lowercase();
    let tag = scraper::Html::parse_fragment(&String::from_utf8_lossy(tag.as_bytes()));
    let content = tag.root_element().descendent_elements().find_map(|element| element.attr("content"))?;
    let (seconds, target) = content.split_once([';', ','])?;
    let target = target
        .trim()
        .split_once('=')
        .filter(|(name, _)| name.trim().eq_ignore_ascii_case("url"))
        .map_or(target, |named| named.1);
    let at_once = seconds.trim().parse().is_ok_and(|seconds: f32| seconds <= LONGEST_REFRESH_SECONDS);
    (at_once && before.rfind("<noscript") <= before.rfind("</noscript"))
        .then(|| target.trim().trim_matches(['\'', '"']).to_owned())
}
