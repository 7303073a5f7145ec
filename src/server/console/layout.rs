//! The frame around every page, and the parts that several pages use.

use maud::{DOCTYPE, Markup, html};

use super::links::{self, address};
use crate::check::report::{visible, wording};
use crate::error::{Class, Error};
use crate::model::time::Timestamp;

const SECTIONS: [(&str, &str); 8] = [
    ("/", "Check"),
    ("/reports", "Reports"),
    ("/queue", "Queue"),
    ("/week", "Week"),
    ("/archive", "Archive"),
    ("/why", "Why not found?"),
    ("/history", "History"),
    ("/index", "Index"),
];

/// What the frame needs to know about a request.
pub struct Frame {
    pub path: String,
    pub admitted: bool,
    pub sees_history: bool,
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
                            @for (path, name) in SECTIONS.into_iter().filter(|(path, _)| frame.sees_history || *path != "/history") {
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
    let is_link = frame.path.starts_with("/shared/");
    let title = match class {
        Class::NotFound => "Not found",
        Class::Unauthenticated => "You are signed out",
        Class::Denied if is_link => "This link does not work",
        Class::Denied => "Your token does not allow this",
        Class::Exhausted | Class::Unavailable => "Not available just now",
        _ => "That did not work",
    };
    let content = html! {
        div.card.empty {
            h1 { (title) }
            p data-error {
                @if class != Class::Unauthenticated { (wording::plain(error)) }
                @else if error.message.contains("has no tokens") { (sentence(&error.message)) }
                @else { "Sign in, and then try again." }
            }
            @if matches!(class, Class::Unauthenticated | Class::Denied) && !is_link {
                a.button href="/sign-in" { "Sign in" }
            } @else if !is_link {
                a.button href="/" { "Go to the start page" }
            }
        }
    };
    page(frame, title, content)
}

/// A message for the operator, with any `command` in it set as one.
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

/// Where the script says why a form was refused.
pub fn problem() -> Markup {
    html! { p.notice.bad role="alert" data-problem hidden {} }
}

/// Links to the first and the next page of a list. It stands above the list too, where the keyboard reaches it soon.
pub fn pager(path: &str, fields: &[(&str, &str)], this_page: &str, next_page: &str) -> Markup {
    html! {
        nav.pager aria-label="Pages" {
            @if !this_page.is_empty() { a.button href=(address(path, fields)) { "First page" } }
            @if !next_page.is_empty() { a.button rel="next" href=(address(path, &[fields, &[("page", next_page)]].concat())) { "Next page" } }
        }
    }
}

/// An order and an author, as links among a line of facts.
pub fn parties(order: &str, author: &str) -> Markup {
    html! {
        @if !order.is_empty() { span { a href=(links::order(order)) { "Order " (visible(order)) } } }
        @if !author.is_empty() { span { a href=(links::writer(author)) { "Author " (visible(author)) } } }
    }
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
