//! Asks SearXNG or Brave which pages hold some words.

use std::time::Duration;

use serde::Deserialize;
use url::Url;

use super::pace::Pacer;
use super::urls;
use crate::config::{SearchProvider, WebSettings};
use crate::error::{Class, Error, Reason, Result};
use crate::model::Task;
use crate::outbound::{Client, Reply};

/// Sources stand near the top or not at all.
const RESULTS: usize = 10;
const MAX_ANSWER_BYTES: u64 = 4 << 20;
const LONGEST_NAME: usize = 40;
/// A query is tried this often when the provider is busy or cannot be reached.
const TRIES: u32 = 3;
/// The rest before another try, if the provider names none.
const DEFAULT_REST: Duration = Duration::from_secs(1);

/// Each language's code here, in SearXNG and in Brave.
#[rustfmt::skip]
const LANGUAGES: [(&str, &str, &str); 25] = [
    ("deu", "de", "de"), ("spa", "es", "es"), ("fra", "fr", "fr"), ("ita", "it", "it"), ("por", "pt", "pt-pt"),
    ("rus", "ru", "ru"), ("nld", "nl", "nl"), ("pol", "pl", "pl"), ("ukr", "uk", "uk"), ("tur", "tr", "tr"),
    ("ara", "ar", "ar"), ("swe", "sv", "sv"), ("dan", "da", "da"), ("fin", "fi", "fi"), ("ces", "cs", "cs"),
    ("ron", "ro", "ro"), ("hun", "hu", "hu"), ("ell", "el", "el"), ("heb", "he", "he"), ("hin", "hi", "hi"),
    ("vie", "vi", "vi"), ("tha", "th", "th"), ("kor", "ko", "ko"), ("jpn", "ja", "jp"), ("cmn", "zh", "zh-hans"),
];

pub struct Provider {
    settings: WebSettings,
    client: Client,
    pub(super) pacer: Pacer,
}

pub struct Answer {
    /// Best first.
    pub urls: Vec<Url>,
    /// The names of SearXNG's engines that did not answer.
    pub silent_engines: Vec<String>,
}

#[derive(Deserialize)]
struct Hit {
    url: Option<String>,
}

#[derive(Deserialize)]
struct Searxng {
    results: Vec<Hit>,
    /// Each is a pair of an engine's name and its error.
    #[serde(default)]
    unresponsive_engines: Vec<serde_json::Value>,
}

/// Without results Brave leaves `web` out, so only `type` tells an empty answer from an error's.
#[derive(Deserialize)]
struct Brave {
    r#type: Option<String>,
    web: Option<BraveWeb>,
    news: Option<BraveWeb>,
    discussions: Option<BraveWeb>,
}

#[derive(Deserialize)]
struct BraveWeb {
    #[serde(default)]
    results: Vec<Hit>,
}

/// The configured provider, or the refusal of a web check.
pub fn provider_of(settings: &WebSettings) -> Result<SearchProvider> {
    let message = "the web check is off, since it sends phrases to a search provider; set web.provider to turn it on";
    settings.provider.ok_or_else(|| Error::new(Reason::WebDisabled, message))
}

pub fn name(provider: SearchProvider) -> &'static str {
    match provider {
        SearchProvider::Searxng => "searxng",
        SearchProvider::Brave => "brave",
    }
}

impl Provider {
    pub fn new(settings: &WebSettings) -> Self {
        Self { settings: settings.clone(), client: Client::trusting(&settings.contact), pacer: Pacer::default() }
    }

    /// `language` is an ISO 639-3 code.
    pub fn search(&self, query: &str, language: &str, task: &Task) -> Result<Answer> {
        let provider = provider_of(&self.settings)?;
        self.ask(provider, query, language, task).and_then(|reply| read(provider, &reply)).map_err(|error| match error
            .reason
            .class()
        {
            Class::Cancelled | Class::Deadline => error,
            _ => failure(error.message).about("the search provider"),
        })
    }

    fn ask(&self, provider: SearchProvider, query: &str, language: &str, task: &Task) -> Result<Reply> {
        let url = address(self.settings.url_of(provider)?, provider, query, language);
        let key = self.settings.api_key.reveal();
        let bearer = format!("Bearer {key}");
        let mut headers = vec![("accept", "application/json")];
        match provider {
            SearchProvider::Brave => headers.push(("x-subscription-token", key)),
            SearchProvider::Searxng if !key.is_empty() => headers.push(("authorization", &bearer)),
            SearchProvider::Searxng => {}
        }
        let interval = Duration::from_millis(self.settings.query_interval_ms.into());
        let timeout = Duration::from_secs(self.settings.timeout_seconds.into());
        let mut tries = 0;
        loop {
            self.pacer.take_turn(name(provider), interval, task)?;
            let reply = self.client.get(&url, &headers, MAX_ANSWER_BYTES, timeout, task);
            let may_pass = reply.as_ref().map_or(true, |reply| matches!(reply.status, 429 | 500..));
            let asked_for = reply.as_ref().ok().and_then(|reply| reply.retry_after);
            if let Some(rest) = asked_for.or(may_pass.then_some(DEFAULT_REST)) {
                self.pacer.hold(name(provider), rest);
            }
            tries += 1;
            if !may_pass || tries == TRIES {
                return reply;
            }
        }
    }
}

fn address(mut base: Url, provider: SearchProvider, query: &str, language: &str) -> Url {
    let count = RESULTS.to_string();
    let (path, options): (_, &[_]) = match provider {
        SearchProvider::Searxng => ("/search", &[("format", "json")]),
        // A corrected spelling would lose the very words that give a copy away.
        SearchProvider::Brave => ("/res/v1/web/search", &[("count", &count), ("spellcheck", "false")]),
    };
    base.set_path(&format!("{}{path}", base.path().trim_end_matches('/').trim_end_matches(path)));
    base.query_pairs_mut().append_pair("q", query).extend_pairs(options);
    // Brave searches English pages unless it is told otherwise.
    if let Some((_, searxng, brave)) = LANGUAGES.iter().find(|(code, ..)| *code == language) {
        let (name, value) =
            if provider == SearchProvider::Brave { ("search_lang", brave) } else { ("language", searxng) };
        base.query_pairs_mut().append_pair(name, value);
    }
    base
}

/// No message repeats the answer's own words, which could echo the key.
fn read(provider: SearchProvider, reply: &Reply) -> Result<Answer> {
    let advice = match (provider, reply.status) {
        (_, 200..300) => None,
        (SearchProvider::Searxng, 403) => Some("add json to search.formats in SearXNG's settings"),
        (SearchProvider::Searxng, 429) => Some(
            "its limiter refuses JSON clients; set server.limiter to false there, or add this machine to pass_ip in limiter.toml",
        ),
        (_, 401 | 403 | 422) => Some("check web.api_key"),
        (_, 402 | 429) => Some("it is over its quota or rate limit, so try again later"),
        (_, 500..) => Some("try again later"),
        _ => Some("check web.provider_url"),
    };
    if let Some(advice) = advice {
        let answered = format!("it answered HTTP {}", reply.status);
        // Waiting is the one step that a reviewer can take.
        let passes =
            matches!(reply.status, 402 | 500..) || (reply.status == 429 && provider != SearchProvider::Searxng);
        return Err(if passes {
            failure(format!("{answered}; {advice}"))
        } else {
            failure(answered).hint(format!("; {advice}"))
        });
    }
    let strange =
        || failure(format!("its answer is not in the format of {}", name(provider))).hint("; check web.provider_url");
    let (hits, silent_engines) = match provider {
        SearchProvider::Searxng => {
            let answer: Searxng = serde_json::from_slice(&reply.body).map_err(|_| strange())?;
            let name = |engine: &serde_json::Value| {
                engine[0].as_str().unwrap_or("unnamed").chars().take(LONGEST_NAME).collect()
            };
            (answer.results, answer.unresponsive_engines.iter().take(RESULTS).map(name).collect())
        }
        SearchProvider::Brave => match serde_json::from_slice(&reply.body).map_err(|_| strange())? {
            Brave { r#type, web, news, discussions } if web.is_some() || r#type.as_deref() == Some("search") => {
                ([web, news, discussions].into_iter().flatten().flat_map(|kind| kind.results).collect(), Vec::new())
            }
            Brave { .. } => return Err(strange()),
        },
    };
    Ok(Answer {
        urls: hits.iter().filter_map(|hit| urls::parse(hit.url.as_ref()?)).take(RESULTS).collect(),
        silent_engines,
    })
}

fn failure(message: String) -> Error {
    Error::new(Reason::ProviderFailed, message)
}
