//! What a site's robots.txt allows, as RFC 9309 has it.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use texting_robots::Robot;
use url::{Position, Url};

use crate::error::{Error, Reason, Result};
use crate::model::Task;
use crate::outbound::{POLL, PRODUCT, Reply, failed};

/// The RFC asks that at least 500 KiB be read.
pub const MAX_BYTES: u64 = 512 << 10;
/// The RFC's limit on the age of a copy.
const LIFETIME: Duration = Duration::from_secs(24 * 3600);
/// A file that could not be had closes the site, so it is soon asked for again.
const FAILURE_LIFETIME: Duration = Duration::from_secs(60);
const MAX_SITES: usize = 1024;

/// A site's rules, if it has any, or why they could not be had; and until when that holds.
type Known = Option<(Result<Option<Robot>>, Instant)>;

/// Each site has its own lock, so that its file is fetched once and other sites do not wait.
#[derive(Default)]
pub struct Robots(Mutex<HashMap<String, Arc<Mutex<Known>>>>);

impl Robots {
    /// Fails unless `url` may be fetched, and returns the site's crawl delay.
    /// `fetch` gets the file, or nothing if its redirects do not end.
    pub fn consult(
        &self,
        url: &Url,
        task: &Task,
        fetch: impl FnOnce(Url) -> Result<Option<Reply>>,
    ) -> Result<Duration> {
        let site = {
            let mut sites = self.0.lock();
            if sites.len() >= MAX_SITES {
                sites.retain(|_, site| Arc::strong_count(site) > 1);
            }
            Arc::clone(sites.entry(url.origin().ascii_serialization()).or_default())
        };
        let mut known = loop {
            task.proceed()?;
            if let Some(known) = site.try_lock_for(POLL) {
                break known;
            }
        };
        let fresh = match known.take().filter(|(_, until)| Instant::now() < *until) {
            Some(fresh) => fresh,
            None => {
                let address = url.join("/robots.txt").map_err(|_| failed("its address is malformed"))?;
                let rules = fetch(address).and_then(|reply| reply.map_or(Ok(None), rules_of));
                // The end of this task says nothing about the site.
                task.proceed()?;
                let lifetime = if rules.is_ok() { LIFETIME } else { FAILURE_LIFETIME };
                (rules, Instant::now() + lifetime)
            }
        };
        match &known.insert(fresh).0 {
            Ok(None) => Ok(Duration::ZERO),
            Ok(Some(rules)) if allows(rules, url) => {
                Ok(rules.delay.and_then(|seconds| Duration::try_from_secs_f32(seconds).ok()).unwrap_or_default())
            }
            Ok(Some(_)) => Err(Error::new(Reason::FetchRefused, "the site's robots.txt forbids fetching it")),
            Err(error) if error.reason == Reason::FetchRefused => Err(error.clone()),
            Err(error) => Err(error.clone().about("the site's robots.txt could not be read, so no page may be")),
        }
    }
}

fn rules_of(mut reply: Reply) -> Result<Option<Robot>> {
    match reply.status {
        200..300 => {
            if reply.cut {
                // Half a rule would say something else than the whole.
                reply.body.truncate(reply.body.iter().rposition(|&byte| byte == b'\n').unwrap_or(0));
            }
            parse(&reply.body).map(Some)
        }
        429 | 500.. => Err(failed(format!("it answered HTTP {}", reply.status))),
        _ => Ok(None),
    }
}

fn parse(file: &[u8]) -> Result<Robot> {
    // The parser takes an empty rule for "allow all", which would tie with "Disallow: /". The RFC ignores it.
    let is_empty = |line: &str| {
        let rule = line.split('#').next().unwrap_or_default().split_once(':');
        rule.is_some_and(|(name, path)| name.trim().eq_ignore_ascii_case("disallow") && path.trim().is_empty())
    };
    let file = String::from_utf8_lossy(file);
    let file = Vec::from_iter(file.split(['\n', '\r']).map(|line| if is_empty(line) { "Disallow: /$/" } else { line }))
        .join("\n");
    Robot::new(PRODUCT, uniform(&file).as_bytes()).map_err(|_| failed("its rules cannot be understood"))
}

fn allows(rules: &Robot, url: &Url) -> bool {
    rules.allowed(&uniform(&url[Position::BeforePath..Position::AfterQuery]))
}

/// Gives equal paths one spelling: `%7e` and `~` are the same, and so are `%c3` and `%C3`.
fn uniform(text: &str) -> String {
    let mut pieces = text.split('%');
    let mut result = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let escape = piece.split_at_checked(2).and_then(|(hex, rest)| Some((u8::from_str_radix(hex, 16).ok()?, rest)));
        result += &match escape {
            Some((byte, rest)) if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) => {
                format!("{}{rest}", char::from(byte))
            }
            Some((byte, rest)) => format!("%{byte:02X}{rest}"),
            None => format!("%{piece}"),
        };
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allowed(file: &str, path: &str) -> bool {
        allows(&parse(file.as_bytes()).unwrap(), &Url::parse(&format!("http://site.test{path}")).unwrap())
    }

    #[test]
    fn the_longest_rule_wins_and_allow_wins_a_tie() {
        let file = "User-agent: *\nDisallow: /a\nAllow: /a/open\nDisallow: /*.pdf$\nDisallow: /t\nAllow: /t\n";
        let paths = ["/a/x", "/a/open/x", "/b/x.pdf", "/b/x.pdf?v=1", "/t", "/A"];
        assert_eq!(paths.map(|path| allowed(file, path)), [false, true, false, true, true, true]);
    }

    #[test]
    fn our_own_groups_are_merged_and_replace_the_general_one() {
        let file = "\u{feff}User-agent: CorpusD\nDisallow: /a\n\nUser-agent: *\nDisallow: /\n\n\
                    User-agent: other\r\nuser-agent: corpusd\r\nDisallow: /b # why\r\n";
        assert_eq!(["/a", "/b", "/c"].map(|path| allowed(file, path)), [false, false, true]);
        assert!(allowed("User-agent: *\nDisallow:\n", "/a"));
        assert!(!allowed("User-agent: *\nDisallow:\nDisallow: /\n", "/a"));
        assert!(allowed("User-agent: *\nDisallow:\nUser-agent: other\nDisallow: /\n", "/"));
    }

    #[test]
    fn escapes_do_not_change_what_a_rule_covers() {
        let file = "User-agent: *\nDisallow: /%7euser\nDisallow: /café\nDisallow: /private\nDisallow: /x%2fy\n";
        assert!(!["/~user/a", "/caf%c3%a9", "/%70rivate", "/x%2Fy"].iter().any(|path| allowed(file, path)));
        assert!(allowed(file, "/x/y"));
    }
}
