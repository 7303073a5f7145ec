//! Who gets in: tokens and their scopes, other sites, and other host names.

use super::browser::Browser;
use crate::support::{Daemon, Prose, Scratch};

const CHECK: &str = "check-token-0123456789";
const ADMIN: &str = "admin-token-0123456789";
const PAGES: [&str; 19] = [
    "/suggestions?q=1",
    "/revisable?order=1",
    "/batch?jobs=0",
    "/reports/0/next",
    "/archive/order?id=1",
    "/archive/writer?id=1",
    "/archive/writers",
    "/archive/compare",
    "/history",
    "/",
    "/reports",
    "/reports/0",
    "/reports/0/file?format=csv",
    "/queue",
    "/archive",
    "/archive/document?id=1",
    "/archive/duplicates",
    "/why",
    "/index",
];
const ACTIONS: [&str; 14] = [
    "/reports/0/note",
    "/reports/0/store",
    "/archive/order",
    "/archive/writers",
    "/archive/failed",
    "/checks/text",
    "/checks/file",
    "/reports/0/verdict",
    "/reports/0/dismissed",
    "/reports/0/recheck",
    "/reports/0/cancel",
    "/why",
    "/index/rebuild",
    "/index/cancel",
];

fn guarded() -> (Scratch, Daemon) {
    let scratch = Scratch::new();
    scratch.config(&format!("[server]\ncheck_tokens = [{CHECK:?}]\nadmin_tokens = [{ADMIN:?}]"));
    let daemon = scratch.serve(&[]);
    (scratch, daemon)
}

fn sign_in(browser: &Browser, token: &str) -> Browser {
    let answer = browser.post("/sign-in", &[("token", token)]).is(303);
    let cookie = answer.header("set-cookie");
    assert!(cookie.contains("HttpOnly") && cookie.contains("SameSite") && !cookie.contains(token), "{cookie}");
    browser.with("cookie", cookie.split(';').next().unwrap())
}

#[test]
fn nothing_is_shown_or_done_without_a_token() {
    let (_scratch, daemon) = guarded();
    let stranger = Browser::new(&daemon);
    for page in PAGES.into_iter().chain(["/archive/failed"]) {
        assert!(stranger.get(page).is(303).header("location").starts_with("/sign-in?next="), "{page}");
        stranger.with("authorization", "Bearer wrong").get(page).is(401);
    }
    for action in ACTIONS {
        stranger.post(action, &[]).is(401);
    }
    let refused = stranger.post("/sign-in", &[("token", "wrong")]).is(401);
    assert_eq!(refused.header("set-cookie"), "");
}

#[test]
fn a_token_has_the_scope_that_it_has_over_grpc() {
    let (_scratch, daemon) = guarded();
    let stranger = Browser::new(&daemon);
    for reviewer in [sign_in(&stranger, CHECK), stranger.with("authorization", &format!("Bearer {CHECK}"))] {
        assert!(reviewer.get("/index").is(200).all("#rebuild").is_empty());
        reviewer.post("/index/rebuild", &[]).is(403);
        reviewer.post("/index/cancel", &[]).is(403);
        reviewer.get("/archive/failed").is(403);
    }
    let admin = sign_in(&stranger, ADMIN);
    admin.get("/archive/failed").is(200);
    admin.post("/index/rebuild", &[]).is(303);
}

#[test]
fn signing_out_ends_the_session_for_whoever_has_its_cookie() {
    let (_scratch, daemon) = guarded();
    let reviewer = sign_in(&Browser::new(&daemon), CHECK);
    reviewer.get("/reports").is(200);
    reviewer.post("/sign-out", &[]).is(303);
    reviewer.get("/reports").is(303);
}

#[test]
fn signing_in_leads_to_the_page_wanted_and_never_to_another_site() {
    let (_scratch, daemon) = guarded();
    let next = |next| {
        Browser::new(&daemon).post("/sign-in", &[("token", CHECK), ("next", next)]).header("location").to_owned()
    };
    assert_eq!(next("/reports/12?member=3"), "/reports/12?member=3");
    for elsewhere in ["//other.example", "https://other.example", "/\\other.example", "/\t/other.example", "/\r\nx: y"]
    {
        assert_eq!(next(elsewhere), "/");
    }
}

#[test]
fn posts_from_other_sites_are_refused() {
    let scratch = Scratch::new();
    let daemon = scratch.serve(&[]);
    let browser = Browser::new(&daemon);
    let others = [
        ("origin", "http://other.example"),
        ("origin", "http://127.0.0.1:1"),
        ("origin", "null"),
        ("sec-fetch-site", "cross-site"),
        ("sec-fetch-site", "same-site"),
    ];
    for (header, value) in others {
        for action in ACTIONS.into_iter().chain(["/sign-in", "/sign-out"]) {
            browser.with(header, value).post(action, &[("text", "Some words to check.")]).is(403);
        }
    }
    browser.get("/reports").shows(".empty", "No reports yet");
    browser.with("origin", &daemon.url).post("/index/rebuild", &[]).is(303);
    browser.with("sec-fetch-site", "cross-site").get("/reports").is(200);
}

#[test]
fn a_proxy_that_changes_the_host_lets_in_its_own_pages_and_no_others() {
    let scratch = Scratch::new();
    scratch
        .config(&format!("[server]\ncheck_tokens = ['{CHECK}']\nallowed_hosts = ['any.example', 'one.example:8080']"));
    let daemon = scratch.serve(&[]);
    let bare = Browser::new(&daemon);
    let portless = |host| bare.with("host", host).with("x-forwarded-for", "192.0.2.1");
    for (proxy, origin, status) in [
        (&bare, "http://any.example:8080", 303),
        (&bare, "http://one.example:8080", 303),
        (&bare, "http://one.example:9090", 403),
        (&bare, "http://other.example", 403),
        (&portless("any.example"), "http://any.example:8080", 303),
        (&portless("192.0.2.2"), "http://192.0.2.2:8080", 303),
        (&portless("one.example"), "http://one.example:9090", 403),
        (&portless("any.example"), "http://sub.any.example", 403),
        (&bare.with("host", "any.example"), "http://any.example:8080", 403),
        (&bare.with("host", "any.example:50051"), "http://any.example:8080", 403),
    ] {
        assert_eq!(proxy.with("origin", origin).post("/sign-in", &[("token", CHECK)]).status, status, "{origin}");
    }
}

#[test]
fn only_its_own_host_names_are_answered() {
    let scratch = Scratch::new();
    scratch.config("[server]\nallowed_hosts = [\"corpusd.example\"]");
    let daemon = scratch.serve(&[]);
    for own in ["localhost:50051", "127.0.0.1", "[::1]:50051", "[::1]"] {
        Browser::new(&daemon).with("host", own).get("/").is(200);
    }
    // It is answered, and needs a token, since that name is a proxy's.
    Browser::new(&daemon).with("host", "Corpusd.Example:443").get("/").is(401);
    for foreign in ["other.example", "localhost.other.example", "127.0.0.1.other.example:50051"] {
        let refused = Browser::new(&daemon).with("host", foreign).get("/reports").is(421);
        assert!(refused.text().contains("server.allowed_hosts"));
    }
}

#[test]
fn every_answer_carries_a_strict_policy_and_no_page_needs_more() {
    let scratch = Scratch::new();
    let daemon = scratch.serve(&[]);
    for path in PAGES.into_iter().chain(["/nowhere", "/assets/console.js"]) {
        let answer = Browser::new(&daemon).get(path);
        let policy = answer.header("content-security-policy");
        assert!(policy.contains("default-src 'none'") && !policy.contains("unsafe"), "{path}: {policy}");
        assert_eq!(answer.header("x-content-type-options"), "nosniff");
        assert!(answer.all("[style], style, script:not([src^='/']), [href*='//'], [src*='//']").is_empty(), "{path}");
    }
}

#[test]
fn an_upload_over_the_limit_is_refused_before_it_is_sent() {
    use std::io::{BufRead, BufReader, Write};
    let scratch = Scratch::new();
    let daemon = scratch.serve(&[]);
    let mut stream = std::net::TcpStream::connect(&daemon.address).unwrap();
    write!(stream, "POST /checks/file HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9000000000\r\n\r\n").unwrap();
    assert!(BufReader::new(stream).lines().next().unwrap().unwrap().contains("413"));
}

#[test]
fn a_check_token_reviews_but_is_offered_nothing_that_changes_the_archive() {
    let (_scratch, daemon) = guarded();
    let [reviewer, admin] = [CHECK, ADMIN].map(|token| sign_in(&Browser::new(&daemon), token));
    let path = reviewer.check(&[("name", "essay.txt"), ("order", "7")], Prose::new(1).text(100).as_bytes());
    reviewer.post(&format!("{path}/verdict"), &[("verdict", "1")]).is(303);
    let store = format!("{path}/store");
    for action in [
        &store,
        "/archive/order",
        "/archive/writers",
        "/archive/failed",
        "/archive/parent",
        "/archive/ignored",
        "/archive/ignored/undo",
    ] {
        reviewer.post(action, &[]).is(403);
    }
    reviewer.get("/history").is(403);
    admin.get(&path).shows("#store", "Store");
    admin.get(admin.post(&store, &[]).is(303).header("location")).shows(".notice", "Stored");
    for page in [&path, "/archive/order?id=7", "/archive/writers"] {
        let offers =
            "#store, #update, #parent, [data-ignore], form.roles select, [href^='/history'], [href='/archive/failed']";
        assert!(reviewer.get(page).is(200).all(offers).is_empty(), "{page}");
    }
}

#[test]
fn behind_a_proxy_that_has_the_certificate_the_cookie_is_secure_and_links_stay_relative() {
    let scratch = Scratch::new();
    scratch.config(&format!("[server]\nadmin_tokens = [{ADMIN:?}]\nallowed_hosts = [\"corpusd.example\"]"));
    let daemon = scratch.serve(&[]);
    let proxied = Browser::new(&daemon).with("host", "corpusd.example").with("origin", "https://corpusd.example");
    assert!(proxied.post("/sign-in", &[("token", ADMIN)]).is(303).header("set-cookie").ends_with("; Secure"));
    let sent = sign_in(&proxied, ADMIN).post("/checks/text", &[("text", &Prose::new(1).text(100))]).is(303);
    assert!(sent.header("location").starts_with("/reports/"));
}
