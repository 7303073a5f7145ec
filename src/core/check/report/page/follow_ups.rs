//! What became of each passage of the round before: its earlier self, what stands there now, and its source.

use std::collections::HashMap;
use std::ops::Range;

use maud::{Markup, html};

use super::submission::characters;
use super::{documents, sides};
use crate::api::{self, FollowUpState};
use crate::check::report::matches::within;
use crate::check::report::wording;
use crate::check::{merged, overlapping};

const CONTEXT_CHARACTERS: usize = 80;
/// Those that need the most attention first.
const STATES: [FollowUpState; 5] = [
    FollowUpState::Unchanged,
    FollowUpState::Reworded,
    FollowUpState::Attributed,
    FollowUpState::Removed,
    FollowUpState::Dismissed,
];

/// With what stands around it in its paragraph, where quotation marks and a citation would be.
fn in_context(text: &[char], place: Range<usize>) -> Markup {
    let length =
        |side: &mut dyn Iterator<Item = &char>| side.take(CONTEXT_CHARACTERS).take_while(|c| **c != '\n').count();
    let start = place.start - length(&mut text[..place.start].iter().rev());
    let end = place.end + length(&mut text[place.end..].iter());
    let context = |range: Range<usize>| html! { span.context { (characters(&text[range], false)) } };
    html! { blockquote dir="auto" { (context(start..place.start)) (characters(&text[place.clone()], false)) (context(place.end..end)) } }
}

pub fn follow_ups(then: &api::Report, now: &api::Report, follow_ups: &[&api::FollowUp]) -> Markup {
    let [old, new] = [then, now].map(|report| Vec::from_iter(report.text.chars()));
    let passages =
        then.sources.iter().flat_map(|source| source.passages.iter().map(move |own| (own.id, (source, own))));
    let passages: HashMap<_, _> = passages.collect();
    let matched = merged(now.passages().map(|passage| within(passage.submission, new.len())));
    let quotation =
        |text: &[char], span| html! { blockquote dir="auto" { (characters(&text[within(span, text.len())], false)) } };
    let entry = |follow_up: &api::FollowUp, (source, passage): (&api::Source, &api::Passage)| {
        let (state, place) = (follow_up.state(), within(follow_up.submission, new.len()));
        let has_changed = matches!(state, FollowUpState::Reworded | FollowUpState::Attributed);
        let still_matches = !overlapping(&matched, &place).is_empty();
        html! {
            div.entry data-state=(wording::follow_up(state)) {
                p.tags {
                    span.tag.warn[STATES[..2].contains(&state)] { (wording::follow_up(state)) }
                    @if state == FollowUpState::Reworded {
                        span.tag { @if still_matches { "Still matches" } @else { "No longer matches: read it yourself" } }
                    }
                    (documents::link(source.document.as_ref(), passage.source))
                }
                div.pair {
                    div { h4 { "The earlier draft said" } (quotation(&old, passage.submission)) }
                    @if has_changed { div.now { h4 { "Now it says" } (in_context(&new, place)) } }
                    @if let Some(excerpt) = sides::excerpt(passage).filter(|_| has_changed) { div { h4 { "The source says" } (excerpt) } }
                }
            }
        }
    };
    let in_state = |state| follow_ups.iter().filter(move |follow_up| follow_up.state() == state);
    let totals = STATES.map(|state| (in_state(state).count(), wording::follow_up(state).to_lowercase()));
    let totals =
        Vec::from_iter(totals.iter().filter(|(total, _)| *total > 0).map(|(total, name)| format!("{total} {name}")));
    html! {
        @if !follow_ups.is_empty() {
            details.notice.follow-ups open[in_state(FollowUpState::Reworded).next().is_some()] {
                summary { strong { "What became of the earlier passages: " } (totals.join(", ")) "." }
                @for follow_up in STATES.into_iter().flat_map(in_state) {
                    @if let Some(earlier) = passages.get(&follow_up.earlier_passage_id) { (entry(follow_up, *earlier)) }
                }
            }
        }
    }
}
