//! Accepts the ticked rows of the work list at once.

use axum::response::Response;
use maud::{Markup, html};

use super::rows::Row;
use super::selection::Selection;
use crate::api::{self, Verdict};
use crate::error::{Error, Reason, Result};
use crate::model::numerals::count;
use crate::server::console::links::{address, redirect};
use crate::server::console::visit::Visit;

/// Each box is a field of its own, whose name starts with this.
const TICK: &str = "tick-";

/// It stands outside the live list, whose boxes name it as their form.
pub fn form(visit: &Visit, selection: &Selection, rows: &[Row]) -> Result<Markup> {
    let (accepted, left) = (visit.number("accepted")?, visit.number("left")?);
    Ok(html! {
        @if accepted + left > 0 {
            p #outcome .notice.good[left == 0].warn[left > 0] role="status" {
                strong { "Accepted " (count(accepted, "report")) "." }
                @if left > 0 { " Left " (count(left, "report")) " that someone has reviewed in the meantime." }
            }
        }
        @if rows.iter().any(Row::awaits_verdict) {
            form #accept .listing method="post" action=(address("/accept", &[("list", &selection.query())])) {
                label.inline { input name="all" type="checkbox" autocomplete="off"; "Tick all on this page" }
                button name="accept" { "Accept the ticked reports" }
            }
        }
    })
}

/// The box of a row that awaits a verdict. It names the review that its reader has seen.
pub fn tick(row: &Row) -> Markup {
    html! {
        @if let Some(report) = row.report.filter(|_| row.awaits_verdict()) {
            @let value = format!("{} {} {}", row.job.id, report.member, row.review.map_or(0, |review| review.revision));
            input.tick type="checkbox" form="accept" name={ (TICK) (row.job.id) "-" (report.member) } value=(value)
                autocomplete="off" aria-label={ "Accept " (row.name()) };
            " "
        }
    }
}

pub fn accept(visit: &mut Visit) -> Result<Response> {
    let (mut accepted, mut left) = (0_u32, 0_u32);
    for value in visit.fields_starting(TICK) {
        let parts = Vec::from_iter(value.split(' '));
        let number = |at: usize| parts.get(at).and_then(|part| part.parse::<u32>().ok());
        let (member, seen) =
            number(1).zip(number(2)).ok_or_else(|| Error::invalid("a tick is damaged; open the list again"))?;
        let job = visit.jobs()?.job(parts[0])?;
        let standing = job.reviews.into_iter().find(|review| review.member == member).unwrap_or_default();
        let review = api::Review { member, verdict: Verdict::Accepted.into(), reviewer: String::new(), ..standing };
        let request = api::ReviewJobRequest { id: job.id, review: Some(review), seen_revision: Some(seen) };
        match visit.jobs()?.review_job(request, &visit.task) {
            Err(error) if error.reason == Reason::WrongState => left += 1,
            saved => accepted += saved.map(|_| 1)?,
        }
    }
    Ok(redirect(&format!("{}&accepted={accepted}&left={left}", Selection::parse(visit.field("list")).address())))
}
