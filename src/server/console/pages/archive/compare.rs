//! How one document differs from another: what was taken out, put in and moved.

use std::ops::Range;

use axum::response::Response;
use maud::{Markup, html};

use super::{link, particulars, read};
use crate::check::diff::{self, Run};
use crate::check::report::{paragraph_ranges, visible};
use crate::error::Result;
use crate::model::numerals::count;
use crate::server::console::layout;
use crate::server::console::visit::Visit;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Same,
    Removed,
    Added,
    MovedAway,
    MovedHere,
}

struct Word {
    /// With any space after it.
    text: String,
    opens_paragraph: bool,
}

struct Step<'a> {
    word: &'a Word,
    fate: Fate,
    /// The difference that it is part of, or follows, from 1.
    difference: usize,
}

/// With their punctuation and capitals, so that no difference goes unseen. In a script without spaces, each letter.
fn words(text: &str) -> Vec<Word> {
    let ends_word = |c: &char| c.is_whitespace() || matches!(c, '\u{e00}'..='\u{eff}' | '\u{3000}'..='\u{9fff}');
    let (text, mut words) = (Vec::from_iter(text.chars()), Vec::new());
    for range in paragraph_ranges(&text) {
        let own = text[range].split_inclusive(ends_word).filter(|word| !word.iter().all(|c| c.is_whitespace()));
        words.extend(
            own.enumerate().map(|(place, word)| Word { text: String::from_iter(word), opens_paragraph: place == 0 }),
        );
    }
    words
}

fn steps<'a>(old: &'a [Word], new: &'a [Word]) -> Vec<Step<'a>> {
    let keys = |words: &'a [Word]| Vec::from_iter(words.iter().map(|word| word.text.trim_end()));
    let (moved, in_order): (Vec<Run>, Vec<Run>) =
        diff::runs(&keys(old), &keys(new)).into_iter().partition(|run| run.moved);
    let (mut lost, mut gained) = (vec![Fate::Removed; old.len()], vec![Fate::Added; new.len()]);
    for run in moved {
        lost[run.old..][..run.len].fill(Fate::MovedAway);
        gained[run.new..][..run.len].fill(Fate::MovedHere);
    }
    let (mut steps, mut difference, mut goes_on) = (Vec::new(), 0, false);
    let (mut from, mut to) = (0, 0);
    for run in in_order.into_iter().chain([Run { old: old.len(), new: new.len(), len: 0, moved: false }]) {
        let differs = from < run.old || to < run.new;
        difference += usize::from(differs && !goes_on);
        let part = |words: &'a [Word], fates: &[Fate], range: Range<usize>| {
            Vec::from_iter(range.map(|at| Step { word: &words[at], fate: fates[at], difference }))
        };
        steps.extend(part(old, &lost, from..run.old));
        steps.extend(part(new, &gained, to..run.new));
        steps.extend(new[run.new..][..run.len].iter().map(|word| Step { word, fate: Fate::Same, difference }));
        // A word or two that stayed do not part a rewritten sentence into several differences.
        (from, to, goes_on) = (run.old + run.len, run.new + run.len, differs && !run.is_firm());
    }
    steps
}

fn paragraph(steps: &[Step]) -> Markup {
    html! {
        p dir="auto" {
            @for run in steps.chunk_by(|a, b| (a.fate, a.difference) == (b.fate, b.difference)) {
                @let (text, number) = (String::from_iter(run.iter().map(|step| step.word.text.as_str())), run[0].difference);
                @let words = visible(text.trim_end());
                @match run[0].fate {
                    Fate::Same => (words),
                    Fate::Removed => del data-difference=(number) { (words) },
                    Fate::Added => ins data-difference=(number) { (words) },
                    Fate::MovedAway => del.moved data-difference=(number) { (words) },
                    Fate::MovedHere => ins.moved data-difference=(number) { (words) },
                }
                @if text.ends_with(char::is_whitespace) || run[0].fate != Fate::Same { " " }
            }
        }
    }
}

pub fn show(visit: &mut Visit) -> Result<Response> {
    let (left, right) = (read(visit, visit.field("left"))?, read(visit, visit.field("right"))?);
    let (old, new) = (words(&left.1.text), words(&right.1.text));
    let steps = steps(&old, &new);
    let differences = steps.last().map_or(0, |step| step.difference);
    let total = |fate| count(steps.iter().filter(|step| step.fate == fate).count(), "word");
    let content = html! {
        div.actions { a href="/archive/duplicates" { "← Near duplicates" } }
        (layout::heading("Differences", "The second document, with what it takes out of the first, puts in and moves."))
        div.halves {
            @for (label, (document, _)) in [("First", &left), ("Second", &right)] {
                section.card { h4 { (label) } h2 { (link(document)) } (particulars(document)) }
            }
        }
        div #differences {
            @if differences == 0 {
                p.notice.tally { "The two have the same words in the same order." }
            } @else {
                p.notice.tally {
                    del { (total(Fate::Removed)) " taken out" } ", " ins { (total(Fate::Added)) " put in" } ", " (total(Fate::MovedHere)) " moved."
                }
                div.toolbar { div.stepper {
                    button type="button" data-step="-1" title="Previous difference (P)" { "Previous" }
                    span data-position role="status" { (count(differences, "difference")) }
                    button type="button" data-step="1" title="Next difference (N)" { "Next" }
                } }
            }
            section.card.text aria-label="The text" { @for own in steps.chunk_by(|_, next| !next.word.opens_paragraph) { (paragraph(own)) } }
        }
    };
    visit.page("Differences", content)
}
