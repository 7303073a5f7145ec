//! The HTML report. The markup holds everything; the script only selects passages and switches cells off.

mod appendix;
mod documents;
mod evidence;
mod exhibits;
mod follow_ups;
mod leads;
mod sides;
mod sources;
mod submission;
mod summary;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
pub use follow_ups::follow_ups;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use sha2::{Digest, Sha256};
pub use submission::{prose, visible};

use super::findings::Findings;
use super::{Options, wording};
use crate::api;
use crate::model::numerals::count;

/// Colours, type and controls, which the console shares.
pub const BASE_STYLE: &str = include_str!("../assets/base.css");
pub const STYLE: &str = include_str!("../assets/report.css");
pub const SCRIPT: &str = concat!(include_str!("../assets/cells.js"), include_str!("../assets/report.js"));

/// A browser hashes the text after turning CRLF into LF, and a checkout may have CRLF.
fn inline_style_and_script() -> (String, String) {
    ([BASE_STYLE, STYLE].concat().replace('\r', ""), SCRIPT.replace('\r', ""))
}

/// The content security policy of the self-contained page: its own style and script, and nothing else.
pub fn policy() -> String {
    let (style, script) = inline_style_and_script();
    let hash = |text: &str| BASE64_STANDARD.encode(Sha256::digest(text));
    format!(
        "default-src 'none'; style-src 'sha256-{}'; script-src 'sha256-{}'; img-src data:; base-uri 'none'; form-action 'none'",
        hash(&style),
        hash(&script),
    )
}

pub fn standalone(reports: &[api::Report], options: &Options) -> Markup {
    let (style, script) = inline_style_and_script();
    let title = match reports {
        [only] => wording::title(&only.name).to_owned(),
        _ => count(reports.len(), "document"),
    };
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(policy());
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="referrer" content="no-referrer";
                link rel="icon" href="data:,";
                title { (title) " · Similarity report" }
                style { (PreEscaped(&style)) }
            }
            body {
                main {
                    @if let [only] = reports {
                        (article(only, options, html! {}))
                    } @else {
                        (batch(reports, &title, &Options { review: None, ..options.clone() }))
                    }
                }
                script { (PreEscaped(&script)) }
            }
        }
    }
}

fn batch(reports: &[api::Report], title: &str, options: &Options) -> Markup {
    html! {
        section #batch {
            p.eyebrow { "Similarity reports" }
            h1 { (title) }
            div.card.table.rows { table {
                thead { tr { th { "Document" } th.figure { "Score" } th { "Notes" } } }
                tbody {
                    @for (place, report) in (1..).zip(reports) {
                        tr {
                            td.lead.name { a href={ "#report-" (place) } { (visible(wording::title(&report.name))) } }
                            td.figure { strong { (wording::score(&Findings::of(report, None))) } }
                            td {
                                @if let Some(error) = &report.error { (wording::problem(&report.name, error)) }
                                @if !report.leads.is_empty() { span.tag.warn { (count(report.leads.len(), "lead")) } " " }
                                @for flag in &report.flags { span.tag.warn[flag.kind().is_warning()] { (wording::flag(flag.kind())) } " " }
                            }
                        }
                    }
                }
            } }
        }
        @for (place, report) in (1..).zip(reports) {
            div.member id={ "report-" (place) } {
                a.back href="#batch" { "← All documents" }
                (article(report, options, html! {}))
            }
        }
    }
}

/// One report, for a page that loads the styles and the script. That page's `own_notices` follow the report's.
pub fn article(report: &api::Report, options: &Options, own_notices: Markup) -> Markup {
    let (report, review) = options.disclose(report);
    let findings = Findings::of(&report, review.as_ref());
    let words = report.words.unwrap_or_default();
    let matched = !findings.matches.is_empty();
    html! {
        article.report data-counted=(words.counted) data-matched=(words.matched) data-complete[report.complete]
            data-cells=(evidence::cells(&findings)) {
            (summary::heading(&findings, options.for_writer))
            (summary::score(&findings))
            (summary::notices(&findings))
            (own_notices)
            @if matched { (summary::toolbar(&findings)) }
            @if report.error.is_none() {
                div.columns.single[!matched] {
                    @if matched { (sources::pane(&findings, options)) }
                    div.reading {
                        (submission::text(&findings))
                        @if matched { (evidence::passages(&findings, options)) }
                        (leads::section(&findings))
                        (appendix::set_aside(&findings))
                        (appendix::basis(&findings))
                    }
                }
            }
        }
    }
}
