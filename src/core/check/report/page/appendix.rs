//! The foot of the page: the matches that were set aside, and what the report rests on.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::submission::characters;
use super::{documents, sides, visible};
use crate::api;
use crate::check::report::findings::Findings;
use crate::check::report::matches::within;
use crate::check::report::wording;
use crate::model::numerals::{count, number};

/// Enough of a passage to recognise it by.
const OPENING_CHARACTERS: usize = 320;

pub fn set_aside(findings: &Findings) -> Markup {
    let mut reasons: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for aside in &findings.report.set_aside {
        reasons.entry(aside.reason()).or_default().push(aside);
    }
    html! {
        @if !reasons.is_empty() {
            section.card.appendix.set-aside {
                h2 { "Set aside" }
                p.hint { "These matches were found, and do not count towards the score." }
                @for (reason, entries) in &reasons {
                    @let (name, why) = wording::set_aside(*reason);
                    details {
                        summary {
                            strong { (name) } " "
                            span.tag { (count(entries.iter().map(|e| e.passages.len()).sum::<usize>(), "passage")) } " "
                            span.hint { (why) }
                        }
                        @for entry in entries { (aside(findings, entry)) }
                    }
                }
            }
        }
    }
}

fn aside(findings: &Findings, entry: &api::SetAside) -> Markup {
    html! {
        div.entry {
            @if wording::holder(entry).is_some() { (documents::link(entry.document.as_ref(), entry.passages.first().and_then(|passage| passage.source))) }
            p.facts { (documents::particulars(entry.document.as_ref())) }
            p.hint { (entry.explanation) }
            @for passage in &entry.passages {
                @let text = findings.slice(within(passage.submission, findings.text.len()));
                div.pair {
                    div {
                        h4 { "The submission says" }
                        blockquote dir="auto" {
                            (characters(text.get(..OPENING_CHARACTERS).unwrap_or(text), false))
                            @if text.len() > OPENING_CHARACTERS { "…" }
                        }
                    }
                    // A draft can match from end to end, which is no use to read here.
                    @if let Some(excerpt) = (text.len() <= OPENING_CHARACTERS).then(|| sides::excerpt(passage)).flatten() {
                        div { h4 { "The source says" } (excerpt) }
                    }
                }
            }
        }
    }
}

pub fn basis(findings: &Findings) -> Markup {
    let report = findings.report;
    let words = report.words.unwrap_or_default();
    html! {
        section.card.appendix {
            h2 { "About this check" }
            dl {
                dt { "Words" }
                dd {
                    (number(words.counted)) " of " (count(words.total, "word")) " count towards the score. "
                    "Reference lists, cover pages, contents, headers and templates do not. "
                    "A word counts once, however many sources hold it."
                }
                @if let Some(basis) = &report.basis { (settings(basis)) }
                dt { "Web" }
                dd { @match &report.web { Some(check) => (web(check)), None => "The web was not searched." } }
                @if let Some(properties) = &report.properties {
                    dt { "File properties" }
                    dd { (file(properties)) span.hint { "Anyone can edit these, so they are only hints." } }
                }
            }
        }
    }
}

fn settings(basis: &api::Basis) -> Markup {
    html! {
        dt { "Compared with" }
        dd {
            @if basis.schema_version == 0 { "The source given, and no archive." } @else {
                (count(basis.texts, "text")) " in the archive, as it stood after change " (number(basis.sequence)) "."
            }
            @if let Some(options) = &basis.options {
                @if options.sources.is_some() || !options.exclude_document_ids.is_empty() { " Some documents were left out on request." }
            }
        }
        dt { "Method" }
        dd {
            "Every shared run of " (count(basis.guaranteed_run, "word")) " is found, and no run under "
            (basis.shortest_run) " counts on its own. Checked by corpusd " (basis.version) "."
        }
    }
}

fn web(check: &api::WebCheck) -> Markup {
    html! {
        (wording::web_search(check))
        @if let Some(time) = &check.check_time { " Searched " (wording::moment(time)) "." }
        @if let Some(error) = &check.error { " " strong { (wording::problem("", error)) } }
        @if !check.unread_pages.is_empty() {
            details {
                summary { (count(check.unread_pages.len(), "page")) " could not be read" }
                ul {
                    @for page in &check.unread_pages {
                        li { (visible(&page.url)) @if let Some(error) = &page.error { ": " (error.message) } }
                    }
                }
            }
        }
    }
}

fn file(properties: &api::Properties) -> Markup {
    let moment = |time: Option<_>| time.as_ref().map(wording::moment).unwrap_or_default();
    let facts = [
        ("Title", properties.title.clone()),
        ("Author", properties.author.clone()),
        ("Last saved by", properties.last_modified_by.clone()),
        ("Created", moment(properties.create_time)),
        ("Saved", moment(properties.modify_time)),
        ("Program", properties.producer.clone()),
    ];
    html! { @for (label, value) in facts.iter().filter(|(_, value)| !value.is_empty()) { (label) ": " (visible(value)) ". " } }
}
