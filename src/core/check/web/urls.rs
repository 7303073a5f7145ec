//! Web addresses: their one spelling, those that a text cites, and the ranking of those that queries return.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;
use url::{Position, Url};

/// Servers refuse longer addresses, and each one may be listed in a report.
pub const MAX_BYTES: usize = 2048;
/// A page that only one query returned is worth fetching only from this near the top.
const LONE_PLACES: usize = 3;

static CITED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?i)\b(https?://|www\.)[^\s<>"“”‘’«»\p{C}]+"#).expect("the pattern is valid"));

/// An HTTP address without what must not be sent: a user name, a password, a fragment and tracking marks.
pub fn fetchable(mut url: Url) -> Option<Url> {
    if !matches!(url.scheme(), "http" | "https") {
        return None;
    }
    url.set_username("").ok()?;
    url.set_password(None).ok()?;
    url.set_fragment(None);
    let tracks = |pair: &str| ["utm_", "gclid=", "fbclid="].iter().any(|mark| pair.starts_with(mark));
    let query = url.query().unwrap_or_default().split('&').filter(|pair| !tracks(pair)).collect::<Vec<_>>().join("&");
    url.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
    (url.as_str().len() <= MAX_BYTES).then_some(url)
}

pub fn parse(text: &str) -> Option<Url> {
    fetchable(Url::parse(text).ok()?)
}

/// Equal for addresses that nearly always give the same page.
pub fn identity(url: &Url) -> String {
    let address = &url[Position::BeforeHost..];
    address.strip_prefix("www.").unwrap_or(address).trim_end_matches('/').to_owned()
}

/// The distinct addresses in a text, in its order.
pub fn cited(text: &str) -> Vec<Url> {
    let mut seen = HashSet::new();
    let urls = CITED.find_iter(text).filter_map(|found| {
        let address = without_closing_marks(found.as_str());
        parse(&if address.starts_with(['w', 'W']) { format!("http://{address}") } else { address.to_owned() })
    });
    urls.filter(|url| seen.insert(identity(url))).collect()
}

/// Drops the sentence's own punctuation, but keeps a bracket that the address opened.
fn without_closing_marks(address: &str) -> &str {
    let mut open = 0_usize;
    let unmatched = address.find(|mark| match mark {
        '(' | '[' => {
            open += 1;
            false
        }
        ')' | ']' => open.checked_sub(1).map(|left| open = left).is_none(),
        _ => false,
    });
    address[..unmatched.unwrap_or(address.len())].trim_end_matches(['.', ',', ';', ':', '!', '?', '\''])
}

/// The pages that queries returned.
#[derive(Default)]
pub struct Ranking(HashMap<String, Entry>);

struct Entry {
    url: Url,
    queries: u32,
    /// The sum, over the queries that returned it, of one over its place.
    votes: f64,
    best_place: usize,
    /// Settles ties the same way on every run.
    arrival: usize,
}

impl Ranking {
    /// Counts one query's results, best first.
    pub fn count(&mut self, results: Vec<Url>) {
        let mut seen = HashSet::new();
        for (place, url) in results.into_iter().filter(|url| seen.insert(identity(url))).enumerate() {
            let arrival = self.0.len();
            let entry = self.0.entry(identity(&url)).or_insert(Entry {
                url,
                queries: 0,
                votes: 0.0,
                best_place: place,
                arrival,
            });
            entry.queries += 1;
            entry.votes += 1.0 / (place + 1) as f64;
            entry.best_place = entry.best_place.min(place);
        }
    }

    /// The pages by how many queries returned them, without the tail.
    ///
    /// A vote weighs less the lower its place: a short copy gets a single query, and long pages
    /// that rank low for a few queries must not crowd its source out.
    pub fn best(&self) -> impl Iterator<Item = &Url> {
        let mut entries: Vec<_> = self.0.values().filter(|e| e.queries > 1 || e.best_place < LONE_PLACES).collect();
        entries.sort_by(|a, b| b.votes.total_cmp(&a.votes).then(a.arrival.cmp(&b.arrival)));
        entries.into_iter().map(|entry| &entry.url)
    }

    /// The pages that some query put first.
    pub fn leaders(&self) -> impl Iterator<Item = &Url> {
        self.0.values().filter(|entry| entry.best_place == 0).map(|entry| &entry.url)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cited_addresses_lose_the_punctuation_around_them() {
        let text = "See (https://a.test/x_(y)). Or www.b.test/p?q=1&utm_source=z#top, “http://u:p@c.test/”; \
                    [again](HTTPS://www.A.test/x_(y)/), ftp://d.test and http://.";
        let found: Vec<String> = cited(text).into_iter().map(String::from).collect();
        assert_eq!(found, ["https://a.test/x_(y)", "http://www.b.test/p?q=1", "http://c.test/"]);
    }

    #[test]
    fn pages_rank_by_votes_and_the_tail_is_cut() {
        let mut ranking = Ranking::default();
        for results in ["a b c d e", "f g b b/ e", "f h i b j"] {
            ranking.count(results.split(' ').map(|page| parse(&format!("http://s.test/{page}")).unwrap()).collect());
        }
        assert_eq!(ranking.best().map(Url::path).collect::<String>(), "/f/b/a/g/h/e/c/i");
    }
}
