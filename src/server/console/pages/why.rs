//! "Why was this not found?": a sentence and a document go in, and the reason comes out.

use axum::response::Response;
use maud::{Markup, html};

use super::archive;
use crate::api::{self, Diagnosis};
use crate::error::{Class, Result};
use crate::server::console::layout;
use crate::server::console::visit::Visit;

const TITLE: &str = "Why was this not found?";

pub fn form(visit: &mut Visit) -> Result<Response> {
    page(visit, html! {})
}

pub fn explain(visit: &mut Visit) -> Result<Response> {
    let request = api::ExplainMatchRequest {
        text: visit.field("text").into(),
        document: visit.field("document").into(),
        order_id: visit.field("order").into(),
        ..Default::default()
    };
    let answer = match visit.corpus().explain_match(request, None, &visit.task) {
        Ok(found) => answer(&found),
        // The form stays, so that what was typed can be mended.
        Err(error) if matches!(error.reason.class(), Class::Input | Class::Request) => {
            html! { p.notice.bad role="alert" { (layout::sentence(&error.message)) } }
        }
        Err(error) => return Err(error),
    };
    page(visit, answer)
}

fn page(visit: &Visit, answer: Markup) -> Result<Response> {
    let content = html! {
        (layout::heading(TITLE, "You expected a match, and the report has none. See what happened to it."))
        div.halves {
            form.card.stack method="post" action="/why#answer" {
                label { "The sentence" textarea name="text" rows="4" required { (visit.field("text")) } }
                label {
                    "The document it should match"
                    input name="document" required value=(visit.field("document"));
                    span.hint { "Its path in the archive, such as 1042/final.docx, or its key or id." }
                }
                label { span { "The submission’s order " span.hint { "optional" } } input name="order" value=(visit.field("order")); }
                div.buttons { button.primary { "Explain" } }
            }
            div #answer { (answer) }
        }
    };
    visit.page(TITLE, content)
}

fn answer(found: &api::ExplainMatchResponse) -> Markup {
    const STEPS: [&str; 5] =
        ["In the archive", "Readable", "Indexed", "Shares enough wording", "Counts towards the score"];
    let (title, passed) = match found.diagnosis() {
        Diagnosis::NotStored | Diagnosis::SeveralDocuments | Diagnosis::Unspecified => {
            ("That document is not in the archive", 0)
        }
        Diagnosis::Unreadable => ("That document could not be read in full", 1),
        Diagnosis::NotIndexed => ("That document is not indexed yet", 2),
        Diagnosis::UnderThreshold => ("The two share too little", 3),
        Diagnosis::SetAside => ("It matches, but is set aside", 4),
        Diagnosis::Found => ("It is found, and it counts", STEPS.len()),
    };
    html! {
        section.card.stack {
            h2 { (title) }
            p { (layout::sentence(&found.explanation)) }
            ol.steps {
                @for (step, name) in STEPS.iter().enumerate() {
                    li {
                        @if step < passed { span.tag.good { "Yes" } } @else if step == passed { span.tag.bad { "No" } } @else { span.tag { "–" } }
                        " " (name)
                    }
                }
            }
            @if let Some(document) = &found.document { div { h4 { "The document" } (archive::link(document)) } }
            @if !found.closest_text.is_empty() { div { h4 { "Its closest sentence" } p.snippet dir="auto" { (found.closest_text) } } }
        }
    }
}
