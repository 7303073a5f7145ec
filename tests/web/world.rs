//! A small web: a site of pages, a BM25 search provider over them, and a corpusd that is set to use it.

use std::collections::HashMap;

use corpusd::api;
use serde_json::json;

use crate::support::http::{Request, Response, Server};
use crate::support::{Prose, Scratch};

pub const KEY: &str = "key-that-must-stay-hidden";

pub fn html(text: &str) -> Response {
    let body = format!("<!doctype html><html><body><p>{}</p></body></html>", text.replace("\n\n", "</p><p>"));
    Response::ok("text/html; charset=utf-8", body)
}

/// Serves page n at `/n`.
pub fn site(pages: &[String]) -> Server {
    let pages = pages.to_vec();
    Server::start(move |request| {
        let page = request.path[1..].parse().ok().and_then(|n: usize| pages.get(n));
        page.map_or(Response::status(404), |page| html(page))
    })
}

fn terms(text: &str) -> impl Iterator<Item = String> {
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|term| !term.is_empty()).map(str::to_lowercase)
}

/// Searches the pages of a `site`, and answers with the top ten in either provider's format.
pub fn engine(site: &Server, pages: &[String]) -> impl Fn(&Request) -> Response + use<> {
    let mut postings: HashMap<String, HashMap<usize, f64>> = HashMap::new();
    for (n, page) in pages.iter().enumerate() {
        terms(page).for_each(|term| *postings.entry(term).or_default().entry(n).or_default() += 1.0);
    }
    let lengths: Vec<f64> = pages.iter().map(|page| terms(page).count() as f64).collect();
    let (count, site) = (pages.len() as f64, site.url.clone());
    let mean = lengths.iter().sum::<f64>() / count;
    move |request| {
        let mut scores: HashMap<usize, f64> = HashMap::new();
        for holders in terms(&request.query["q"]).filter_map(|term| postings.get(&term)) {
            let idf = (1.0 + (count - holders.len() as f64 + 0.5) / (holders.len() as f64 + 0.5)).ln();
            for (&n, &tf) in holders {
                *scores.entry(n).or_default() += idf * tf * 2.2 / (tf + 1.2 * (0.25 + 0.75 * lengths[n] / mean));
            }
        }
        let mut ranked: Vec<_> = scores.into_iter().collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        answer(request, &ranked.iter().take(10).map(|(n, _)| format!("{site}/{n}")).collect::<Vec<_>>())
    }
}

/// These results, in the format of the provider that the request addresses.
pub fn answer(request: &Request, urls: &[String]) -> Response {
    let famous = ["http://127.0.0.1/famous".to_owned()];
    let urls = if urls.is_empty() && request.query["q"].contains("to be or not") { &famous } else { urls };
    let results: Vec<_> = urls.iter().map(|url| json!({"url": url, "title": "A page"})).collect();
    let body = match request.path.as_str() {
        "/search" if request.query["format"] == "json" => json!({"results": results, "unresponsive_engines": []}),
        "/res/v1/web/search" if request.headers["x-subscription-token"] != KEY => return Response::status(401),
        "/res/v1/web/search" if results.is_empty() => json!({"type": "search"}),
        "/res/v1/web/search" => json!({"type": "search", "web": {"results": results}}),
        _ => return Response::status(404),
    };
    Response::ok("application/json", body.to_string())
}

pub struct World {
    pub scratch: Scratch,
    pub provider: Server,
    /// The text of the archive's one document, a deliverable of order 1.
    pub archived: String,
}

impl World {
    pub fn new(provider: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Self {
        let world =
            Self { scratch: Scratch::new(), provider: Server::start(provider), archived: Prose::new(999).text(180) };
        world.scratch.write("archive/1/old.txt", &world.archived);
        world.scratch.ok(&["ingest", "archive", "--role", "deliverable"]);
        world.configure("");
        world
    }

    /// With a provider that finds nothing, so that only cited pages are fetched.
    pub fn without_results() -> Self {
        Self::new(|request| answer(request, &[]))
    }

    /// Sets `[web]` keys over those that suit a test.
    pub fn configure(&self, changes: &str) {
        let usual = format!(
            "provider = 'searxng'\nprovider_url = '{}'\napi_key = '{KEY}'\nquery_interval_ms = 0\n\
             host_interval_ms = 0\nallowed_addresses = ['127.0.0.1/32']\nonly_hosts = ['127.0.0.1']",
            self.provider.url
        );
        let mut settings: toml::Table = usual.parse().unwrap();
        settings.extend(changes.parse::<toml::Table>().unwrap());
        self.scratch.config(&format!("[web]\n{settings}"));
    }

    #[track_caller]
    pub fn check(&self, text: &str, more: &[&str]) -> api::Report {
        self.scratch.write("essay.txt", text);
        let output = self.scratch.ok(&[&["check", "--json", "--web", "essay.txt"], more].concat());
        assert!(!output.stdout.contains(KEY) && !output.stderr.contains(KEY));
        output.one()
    }

    pub fn queries(&self) -> Vec<String> {
        self.provider.requests().iter().map(|request| request.query["q"].clone()).collect()
    }
}

/// The addresses of a report's sources; the archive's documents have none.
pub fn source_urls(report: &api::Report) -> Vec<String> {
    let mut urls: Vec<_> = report.sources.iter().map(|source| source.document.clone().unwrap().url).collect();
    urls.sort();
    urls
}

/// The failure listed for the page whose address ends so.
#[track_caller]
pub fn unread(report: &api::Report, ending: &str) -> api::Failure {
    let pages = &report.web.as_ref().unwrap().unread_pages;
    pages.iter().find(|page| page.url.ends_with(ending)).and_then(|page| page.error.clone()).expect(ending)
}
