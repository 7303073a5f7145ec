//! What the pages of a writer, an order and a document show of their reuse, and the way from there to a report.

use axum::response::Response;
use maud::{Markup, html};

use crate::api;
use crate::api::check_submission_request::Content;
use crate::api::list_reuse_request::Subject;
use crate::check::report::visible;
use crate::error::Result;
use crate::model::numerals::number;
use crate::model::time;
use crate::server::console::links::{self, address, redirect};
use crate::server::console::pages::{PAGE_SIZE, rows};
use crate::server::console::visit::Visit;

const CHECK: &str = "/archive/check";

pub fn list(visit: &Visit, subject: Subject, page: &str) -> Result<api::ListReuseResponse> {
    let request = api::ListReuseRequest { subject: Some(subject), page_size: PAGE_SIZE, page_token: page.to_owned() };
    visit.corpus().list_reuse(request, &visit.task)
}

/// An order's or a document's section. It has nothing until the figures on writers hold them.
pub fn section(visit: &Visit, subject: Subject) -> Result<Markup> {
    let texts = list(visit, subject, "")?.texts;
    Ok(html! {
        @if !texts.is_empty() {
            div.section { h2 { "Reuse of earlier orders" } }
            (table(&texts, "Text", |text| html! {
                @if text.document_id.is_empty() { "A rejected submission" }
                @else { a.name href=(links::document(&text.document_id)) { (visible(&name(visit, &text.document_id))) } }
            }))
        }
    })
}

fn name(visit: &Visit, id: &str) -> String {
    let found =
        visit.corpus().get_document(api::GetDocumentRequest { id: id.to_owned(), ..Default::default() }, &visit.task);
    let path = found.ok().and_then(|found| found.document).map(|document| document.path);
    path.filter(|path| !path.is_empty()).unwrap_or_else(|| format!("Document {id}"))
}

pub fn table(texts: &[api::TextReuse], heading: &str, name: impl Fn(&api::TextReuse) -> Markup) -> Markup {
    html! {
        div #reuse .card.table.rows { table {
            thead { tr { th { (heading) } th { "Reused" } th.figure { "From own orders" } th.figure { "From colleagues" } th { "Evidence" } } }
            tbody {
                @for text in texts {
                    @let words = text.own_words + text.colleague_words;
                    tr {
                        td.lead {
                            (name(text))
                            p.facts {
                                span { (text.date.as_ref().map(time::day).unwrap_or_default()) }
                                @if text.document_id.is_empty() { span { "Rejected" } }
                                @if text.unclear { span { "Shares text with an order that may be the younger" } }
                            }
                        }
                        td {
                            @if text.complete || words > 0 { (rows::gauge(api::share(words, text.counted_words))) }
                            @if !text.complete { " " span.tag.bad { "Not all checked" } }
                        }
                        td.figure data-label="Words from own orders" { (number(text.own_words)) }
                        td.figure data-label="From colleagues" { (number(text.colleague_words)) }
                        td {
                            @if text.document_id.is_empty() {
                                a.button.evidence href=(address(&links::job(&text.job_id), &[("member", &text.member.to_string())])) { "Open the report" }
                            } @else {
                                @let figures = format!("{}-{}-{}", text.counted_words, text.own_words, text.colleague_words);
                                form method="post" action=(address(CHECK, &[("id", &text.document_id), ("figures", &figures)])) {
                                    button.evidence { "Open the report" }
                                }
                            }
                        }
                    }
                }
            }
        } }
    }
}

/// Checks a stored document against all the others. It may stand in another form, and sends the page's `check_form`.
pub fn check_button(id: &str) -> Markup {
    html! { button.check-stored form="check-stored" formaction=(address(CHECK, &[("id", id)])) { "Check it" } }
}

pub fn check_form() -> Markup {
    html! { form #check-stored method="post" action=(CHECK) hidden {} }
}

/// A row's report is against older documents, as its figures are. It is made once for as long as those stay the same.
pub fn check(visit: &mut Visit) -> Result<Response> {
    let (id, figures) = (visit.field("id"), visit.field("figures"));
    let (content, only_older) = (Some(Content::DocumentId(id.to_owned())), !figures.is_empty());
    let request = api::SubmitJobRequest {
        check: Some(api::CheckSubmissionRequest { content, only_older, ..Default::default() }),
        request_id: if only_older { format!("console-reuse-{id}-{figures}") } else { String::new() },
        deadline: Some(time::from_millis(time::now_millis())),
        ..Default::default()
    };
    Ok(redirect(&links::job(&visit.jobs()?.submit_job(request, &visit.task)?.job.unwrap_or_default().id)))
}
