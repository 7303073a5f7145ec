//! "Why was this not found?": a sentence and a document go in, and the reason comes out.

use axum::response::Response;
use maud::{Markup, html};

use super::naming::Named;
use super::{archive, rows};
use crate::api::{self, Diagnosis};
use crate::archive::store::names::Kind;
use crate::check::report::{visible, wording};
use crate::error::Result;
use crate::server::console::layout;
use crate::server::console::links::{self, address};
use crate::server::console::visit::Visit;

const TITLE: &str = "Why was this not found?";

pub fn form(visit: &mut Visit) -> Result<Response> {
    page(visit, html! {})
}

pub fn explain(visit: &mut Visit) -> Result<Response> {
    let document = ["chosen", "document"].map(|name| visit.field(name)).into_iter().find(|name| !name.is_empty());
    // A report sends its sentence here before any document is named.
    let Some(document) = document else { return form(visit) };
    let request = api::ExplainMatchRequest {
        text: visit.field("text").into(),
        document: document.into(),
        order_id: Named::of(visit, Kind::Order, visit.field("order"))?.id,
        job_id: visit.field("job").into(),
        member: visit.number("member")?,
    };
    let answer = match visit.explain_match(request) {
        Ok(found) if found.diagnosis() == Diagnosis::SeveralDocuments => choices(&found),
        Ok(found) => answer(&found, visit.field("job")),
        // The form stays, so that what was typed can be mended.
        Err(error) => html! { p.notice.bad role="alert" { (wording::plain(&error)) } },
    };
    page(visit, answer)
}

fn page(visit: &Visit, answer: Markup) -> Result<Response> {
    let job = visit.jobs()?.job(visit.field("job")).ok();
    let member = visit.field("member");
    let content = html! {
        (layout::heading(TITLE, "You expected a match, and the report has none. See what happened to it."))
        div.halves {
            form #why .card.stack method="post" action="/why#answer" {
                @if let Some(job) = &job {
                    input type="hidden" name="job" value=(job.id);
                    input type="hidden" name="member" value=(member);
                    p.context {
                        "The sentence is judged where it stands in "
                        a href=(address(&links::job(&job.id), &[("member", member)])) { (visible(rows::title(&job.name))) } ", as that check was."
                    }
                }
                label { "The sentence" textarea name="text" rows="4" required { (visit.field("text")) } }
                label {
                    "The document it should match"
                    input name="document" required value=(visit.field("document")) data-suggest="order";
                    span.hint { "Its path in the archive, such as 1042/final.docx, or its order, key or id." }
                }
                @if job.is_none() {
                    label { span { "The submission’s order " span.hint { "optional" } } input name="order" value=(visit.field("order")) data-suggest="order"; }
                    p.hint { "The sentence is judged on its own. To judge it in its place, select it in the report and press “Why not found?” there." }
                }
                div.buttons { button.primary { "Explain" } }
            }
            div #answer { (answer) }
        }
    };
    visit.page(TITLE, content)
}

fn choices(found: &api::ExplainMatchResponse) -> Markup {
    html! {
        section.card.choose {
            h2 { "Which document do you mean?" }
            @for path in &found.failed_choices {
                button form="why" name="chosen" value=(path) { strong.name { (visible(path)) } br; span.tag.bad { "Could not be read" } }
            }
            @for document in &found.choices {
                @let facts = wording::document_facts(Some(document)).into_iter().chain([document.root.clone()]);
                button form="why" name="chosen" value=(document.id) {
                    strong.name { (visible(wording::document_name(Some(document)))) } br;
                    span.facts.name { @for fact in facts.filter(|fact| !fact.is_empty()) { span { (visible(&fact)) } } }
                }
            }
        }
    }
}

fn answer(found: &api::ExplainMatchResponse, job: &str) -> Markup {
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
        Diagnosis::Dismissed => ("It is found, and was dismissed", 4),
        Diagnosis::ArrivedLater => ("It came after this check", 4),
        Diagnosis::Found => ("It is found, and it counts", STEPS.len()),
    };
    html! {
        section.card.stack {
            h2 { (title) }
            p { (wording::sentence(&found.explanation)) }
            @if found.diagnosis() == Diagnosis::ArrivedLater {
                form method="post" action={ (links::job(job)) "/recheck" } { button #recheck .primary { "Check again" } }
            }
            ol.steps {
                @for (step, name) in STEPS.iter().enumerate() {
                    li {
                        @if step < passed { span.tag.good { "Yes" } } @else if step == passed { span.tag.bad { "No" } } @else { span.tag { "–" } }
                        " " (name)
                    }
                }
            }
            @if let Some(document) = &found.document { div { h4 { "The document" } (archive::link(document)) (archive::particulars(document)) } }
            @if !found.closest_text.is_empty() { div { h4 { "Its closest sentence" } p.snippet dir="auto" { (found.closest_text) } } }
        }
    }
}
