//! The submission's text, with its highlights and its disguises made visible.

use std::ops::Range;

use maud::{Markup, html};

use crate::api::{FlagKind, RegionKind};
use crate::check::overlapping;
use crate::check::report::findings::{Findings, colour};
use crate::check::report::pieces::{self, Piece};
use crate::check::report::wording;

/// Beyond this, the browser lays out only the paragraphs in view.
const MANY_PARAGRAPHS: usize = 300;

pub fn text(findings: &Findings) -> Markup {
    let paragraphs = pieces::paragraphs(findings);
    let mut part = None;
    let mut owner = None;
    let mut given = false;
    html! {
        section.card.text.long[paragraphs.len() > MANY_PARAGRAPHS] aria-label="The submission" {
            @if paragraphs.is_empty() { p.hint { "This report does not hold the submission’s text." } }
            @for paragraph in &paragraphs {
                @let before = std::mem::replace(&mut part, paragraph.uncounted);
                @if let Some(kind) = part.filter(|kind| part != before && *kind != RegionKind::PageFurniture) {
                    p.part { (wording::region(kind)) " · not counted" }
                }
                p.title[paragraph.heading].uncounted[part.is_some()] dir="auto" {
                    @for piece in &paragraph.pieces {
                        @let cell = piece.cell.map(|cell| &findings.cells[cell]);
                        @let rank = cell.map(|cell| cell.shown_by[0]);
                        @let begins = std::mem::replace(&mut owner, rank) != rank;
                        @let was_given = std::mem::replace(&mut given, piece.given);
                        @match cell.map(|cell| (cell, &findings.matches[cell.shown_by[0]])) {
                            Some((cell, found)) => mark data-cell=[piece.cell]
                                class={ @if cell.dismissed { "dismissed" } @else { "c" (colour(found.number)) " k" (found.passage.kind) } }
                                data-at=(piece.range.start) data-source=[begins.then_some(found.number)] {
                                (flagged(findings, piece))
                            },
                            None if piece.given => span.given data-first[!was_given] { (flagged(findings, piece)) },
                            None => (flagged(findings, piece)),
                        }
                    }
                }
            }
        }
    }
}

/// Any document's text, in the paragraphs that a report would give it, with these sorted places marked.
pub fn prose(text: &str, places: &[Range<usize>]) -> Markup {
    let text: Vec<char> = text.chars().collect();
    html! {
        @for range in pieces::paragraph_ranges(&text) {
            p dir="auto" { (marked(text.get(range.clone()).unwrap_or_default(), range.start, &overlapping(places, &range))) }
        }
    }
}

/// A text that begins at `offset`, with these sorted places marked.
pub(super) fn marked(text: &[char], offset: usize, places: &[Range<usize>]) -> Markup {
    let slice =
        |start: usize, end: usize| characters(text.get(start - offset..end - offset).unwrap_or_default(), false);
    let mut at = offset;
    html! {
        @for place in places {
            (slice(std::mem::replace(&mut at, place.end), place.start))
            mark { (slice(place.start, place.end)) }
        }
        (slice(at, offset + text.len()))
    }
}

/// A piece that "Show in the text" can find, if a warning is about it.
fn flagged(findings: &Findings, piece: &Piece) -> Markup {
    if piece.warnings.is_empty() {
        return disguised(findings, piece);
    }
    html! { span data-flagged={ @for kind in &piece.warnings { (kind) " " } } { (disguised(findings, piece)) } }
}

fn disguised(findings: &Findings, piece: &Piece) -> Markup {
    let text = findings.slice(piece.range.clone());
    let Some(kind) = piece.disguise else { return characters(text, false) };
    let class = match kind {
        FlagKind::HiddenText => "concealed",
        FlagKind::UnreadableText => "garbled",
        _ => "disguised",
    };
    // Digits stand in for letters only where no foreign letter does.
    let foreign = |c: &char| !c.is_ascii() && c.is_alphanumeric();
    let digits = !text.iter().any(foreign);
    let imitates = |c: &char| kind == FlagKind::Homoglyphs && (foreign(c) || (digits && c.is_ascii_digit()));
    html! {
        span.(class).brief[text.len() < 3] data-flagged=(kind as i32) title=(wording::flag(kind)) {
            @for run in text.chunk_by(|a, b| !imitates(a) && !imitates(b)) {
                @match run {
                    [c] if imitates(c) => b title={ "Look-alike: " (format!("U+{:04X}", u32::from(*c))) } { (c) },
                    _ => (characters(run, true)),
                }
            }
        }
    }
}

/// Escaped text in which characters that cannot be seen are named.
pub(super) fn characters(text: &[char], flagged: bool) -> Markup {
    let name = |c: &char| pieces::invisible_name(*c, flagged);
    html! {
        @for run in text.split_inclusive(|c| name(c).is_some()) {
            @match run.split_last().and_then(|(last, rest)| Some((rest, name(last)?))) {
                Some((rest, name)) => {
                    (rest.iter().collect::<String>())
                    span.invisible title={ "Invisible character " (name) } data-name=(name) {}
                }
                None => (run.iter().collect::<String>()),
            }
        }
    }
}

/// A name or other short text from a user, which cannot reorder or hide what stands around it.
pub fn visible(text: &str) -> Markup {
    html! { bdi { (characters(&text.chars().collect::<Vec<_>>(), false)) } }
}
