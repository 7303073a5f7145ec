//! A provider that fails never gives a clean result.

use std::sync::atomic::{AtomicBool, Ordering};

use corpusd::api::{FlagKind, Outcome};

use super::world::{KEY, World, answer, site, source_urls};
use crate::support::Prose;
use crate::support::http::{Response, Server};

#[test]
fn each_failure_gives_the_archives_result_and_its_reason() {
    type Reply = fn() -> Response;
    let failures: [(&str, Reply, &str); 8] = [
        ("searxng", || Response::status(503), "HTTP 503"),
        ("searxng", || Response::status(403), "search.formats"),
        ("searxng", || Response::Stalled, "time allowed"),
        ("searxng", || Response::ok("text/html", format!("<p>Bad key {KEY}")), "not in the format"),
        (
            "searxng",
            || Response::ok("", r#"{"results":[],"unresponsive_engines":[["a","timeout"]]}"#),
            "blocked or failing",
        ),
        ("brave", || Response::status(401), "web.api_key"),
        ("brave", || Response::ok("", r#"{"type":"ErrorResponse"}"#), "not in the format"),
        (
            "brave",
            || Response::status(429).with("X-RateLimit-Remaining", "1, 0").with("X-RateLimit-Reset", "1, 9000"),
            "quota",
        ),
    ];
    for (provider, reply, words) in failures {
        let world = World::new(move |_| reply());
        world.configure(&format!(
            "provider = '{provider}'\ntimeout_seconds = {}",
            if words == "time allowed" { 1 } else { 60 }
        ));
        let report = world.check(&format!("{}\n\n{}", world.archived, Prose::new(1).text(900)), &[]);
        assert_eq!((report.outcome(), report.sources.len(), report.complete), (Outcome::Matches, 1, false), "{words}");
        let flag = report.flags.iter().find(|flag| flag.kind() == FlagKind::WebNotChecked).unwrap();
        assert!(flag.explanation.contains(words), "{flag:?}");
        let web = report.web.unwrap();
        assert!(web.error.unwrap().reason == "PROVIDER_FAILED" && web.coverage < 0.2);
        assert!(world.queries().len() <= 4, "{words}");
    }
}

#[test]
fn finding_nothing_is_clean_only_if_the_provider_answered() {
    let essay = Prose::new(2).text(180);
    assert_eq!(World::without_results().check(&essay, &[]).outcome(), Outcome::NoMatches);
    assert_eq!(World::new(|_| Response::status(404)).check(&essay, &[]).outcome(), Outcome::Incomplete);
}

#[test]
fn finding_nothing_is_not_clean_if_no_page_could_be_read() {
    let closed = Server::start(|_| Response::status(500));
    let urls = [format!("{}/page", closed.url)];
    let report = World::new(move |request| answer(request, &urls)).check(&Prose::new(3).text(180), &[]);
    assert_eq!(report.outcome(), Outcome::Incomplete);
}

#[test]
fn the_results_of_the_engines_that_worked_are_used() {
    let pages = [Prose::new(4).text(180)];
    let url = format!("{}/0", site(&pages).url);
    let body =
        serde_json::json!({"results": [{"url": url}, {}, {"url": "magnet:x"}], "unresponsive_engines": [["a", "b"]]});
    let report = World::new(move |_| Response::ok("application/json", body.to_string())).check(&pages[0], &[]);
    assert_eq!((source_urls(&report), report.complete), (vec![url], true));
    assert_eq!(report.web.unwrap().silent_engines, ["a"]);
}

#[test]
fn a_short_retry_after_is_waited_out() {
    let busy = AtomicBool::new(true);
    let world = World::new(move |request| {
        if busy.swap(false, Ordering::SeqCst) {
            Response::status(429).with("Retry-After", "2")
        } else {
            answer(request, &[])
        }
    });
    assert!(world.check(&Prose::new(5).text(90), &[]).complete);
    let requests = world.provider.requests();
    assert_eq!(requests[0].query, requests[1].query);
    assert!((requests[1].time - requests[0].time).as_secs() >= 2);
}

#[test]
fn a_provider_that_finds_nothing_at_all_is_blocked() {
    let report = World::new(|_| Response::ok("", r#"{"results":[]}"#)).check(&Prose::new(2).text(180), &[]);
    assert_eq!((report.outcome(), report.web.unwrap().coverage), (Outcome::Incomplete, 0.0));
}

#[test]
fn a_page_that_is_not_there_yet_is_unread_and_a_refresh_is_followed() {
    let essay = Prose::new(6).text(180);
    let page = essay.clone();
    let pages = Server::start(move |request| match request.path.as_str() {
        "/later" => Response::status(202),
        "/shell" => Response::ok("text/html", "<script src=a.js></script><p>Loading...</p>"),
        "/guard" => {
            Response::ok("text/html", "<p>One moment, please. We are checking your browser before we let you in.</p>")
        }
        "/moved" => Response::ok("text/html", "<META content='0; URL=/page' http-equiv=refresh>"),
        "/page" => Response::ok("text/plain", page.clone()),
        _ => Response::status(404),
    });
    for (path, outcome) in [
        ("later", Outcome::Incomplete),
        ("shell", Outcome::Incomplete),
        ("guard", Outcome::Incomplete),
        ("moved", Outcome::Matches),
    ] {
        let urls = [format!("{}/{path}", pages.url)];
        assert_eq!(World::new(move |request| answer(request, &urls)).check(&essay, &[]).outcome(), outcome, "{path}");
    }
}

#[test]
fn braves_news_is_read_and_it_is_told_the_language() {
    let pages = [crate::support::RUSSIAN.to_owned()];
    let served = site(&pages);
    let body = serde_json::json!({"type": "search", "news": {"results": [{"url": format!("{}/0", served.url)}]}});
    let world = World::new(move |_| Response::ok("application/json", body.to_string()));
    world.configure("provider = 'brave'");
    assert_eq!(world.check(&pages[0], &[]).outcome(), Outcome::Matches);
    assert_eq!(world.provider.requests()[0].query["search_lang"], "ru");
}
