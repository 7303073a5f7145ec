//! The frame around every page, and the parts that several pages use.

use maud::{DOCTYPE, Markup, html};

use super::links::address;
use crate::check::report::{visible, wording};
use crate::error::{Class, Error};
use crate::model::time::Timestamp;

const SECTIONS: [(&str, &str); 6] = [
    ("/", "Check"),
    ("/reports", "Reports"),
    ("/queue", "Queue"),
    ("/archive", "Archive"),
    ("/why", "Why not found?"),
    ("/index", "Index"),
];

/// What the frame needs to know about a request.
pub struct Frame {
    pub path: String,
    pub admitted: bool,
    pub signed_in: bool,
}

pub fn page(frame: &Frame, title: &str, content: Markup) -> Markup {
    let section = frame.path.split('/').nth(1);
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · corpusd" }
                link rel="icon" href="/assets/icon.svg";
                @for sheet in ["base", "report", "console"] { link rel="stylesheet" href={ "/assets/" (sheet) ".css" }; }
                @for script in ["report", "console"] { script defer src={ "/assets/" (script) ".js" } {} }
            }
            body {
                a.skip href="#content" { "Skip to the content" }
                header.masthead { div {
                    a.brand href="/" { img src="/assets/icon.svg" alt="" width="22" height="22"; "corpusd" }
                    @if frame.admitted {
                        nav aria-label="Sections" {
                            @for (path, name) in SECTIONS {
                                a href=(path) aria-current=[(path.get(1..) == section).then_some("page")] { (name) }
                            }
                        }
                    }
                    @if frame.signed_in { form method="post" action="/sign-out" { button.link { "Sign out" } } }
                } }
                main #content { (content) }
                p #toast .notice role="status" hidden {}
            }
        }
    }
}

pub fn failure(frame: &Frame, error: &Error) -> Markup {
    let class = error.reason.class();
    let title = match class {
        Class::NotFound => "Not found",
        Class::Unauthenticated => "You are signed out",
        Class::Denied => "This needs an admin token",
        Class::Exhausted | Class::Unavailable => "Not available just now",
        _ => "That did not work",
    };
    let content = html! {
        div.card.empty {
            h1 { (title) }
            p data-error {
                @if class == Class::Unauthenticated && !error.message.contains("has no tokens") { "Sign in, and then try again." } @else { (sentence(&error.message)) }
            }
            @if matches!(class, Class::Unauthenticated | Class::Denied) {
                a.button href=(address("/sign-in", &[("next", if class == Class::Denied { "/index" } else { "" })])) { "Sign in" }
            } @else {
                a.button href="/" { "Go to the start page" }
            }
        }
    };
    page(frame, title, content)
}

/// A message as a sentence, with any `command` in it set as one.
pub fn sentence(message: &str) -> Markup {
    html! {
        @for (place, part) in wording::sentence(message).split('`').enumerate() {
            @if place % 2 == 1 { code { (part) } } @else { (part) }
        }
    }
}

pub fn heading(title: &str, purpose: &str) -> Markup {
    html! { header.heading { h1 { (title) } p.purpose { (purpose) } } }
}

pub fn empty(title: &str, advice: Markup) -> Markup {
    html! { div.card.empty { h2 { (title) } p { (advice) } } }
}

pub fn search_box(path: &str, query: &str, label: &str) -> Markup {
    html! {
        form.search role="search" action=(path) {
            input type="search" name="q" value=(query) placeholder=(label) aria-label=(label);
            button.primary { "Search" }
        }
    }
}

/// Links to the first and the next page of a list.
pub fn pager(path: &str, query: &str, this_page: &str, next_page: &str) -> Markup {
    html! {
        nav.pager aria-label="Pages" {
            @if !this_page.is_empty() { a.button href=(address(path, &[("q", query)])) { "First page" } }
            @if !next_page.is_empty() { a.button href=(address(path, &[("q", query), ("page", next_page)])) { "Next page" } }
        }
    }
}

pub fn facts(facts: &[String]) -> Markup {
    html! { p.facts { @for fact in facts { span { (visible(fact)) } } } }
}

/// A time, which the script puts into the reader's zone.
pub fn moment(time: Option<&Timestamp>) -> Markup {
    let instant = time.and_then(|time| Some((jiff::Timestamp::from_second(time.seconds).ok()?, wording::moment(time))));
    html! { @match instant { Some((instant, text)) => time datetime=(instant) { (text) }, None => "–" } }
}

pub fn size(bytes: u64) -> String {
    match bytes {
        ..0x10_0000 => format!("{} KB", bytes.div_ceil(1 << 10)),
        0x10_0000..0x4000_0000 => format!("{} MB", bytes >> 20),
        _ => format!("{:.1} GB", bytes as f64 / f64::from(1 << 30)),
    }
}
