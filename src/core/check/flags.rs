//! The warnings about a text: disguises, unread parts and unusual shares.

use std::collections::BTreeSet;
use std::ops::Range;

use super::zones::stretches;
use super::{debris, scholarship};
use crate::api::{self, FlagKind};
use crate::matching::text::{Analysed, CodePoints, is_english, is_language};
use crate::model::numerals::count;
use crate::model::{ByteSpan, Format, Hiding};

/// Style guides advise quoting a tenth or so; this is far beyond them.
const HIGH_QUOTED_SHARE: f64 = 0.4;
/// A cover page and a long reference list stay under this in all but the shortest papers.
const HIGH_SET_ASIDE_SHARE: f64 = 0.5;

fn flag(
    kind: FlagKind,
    explanation: String,
    spans: impl IntoIterator<Item = ByteSpan>,
    points: &CodePoints,
) -> api::Flag {
    api::Flag { kind: kind.into(), explanation, spans: spans.into_iter().map(|span| points.span(span)).collect() }
}

/// The warnings that depend on the text alone.
pub fn of_text(text: &Analysed, points: &CodePoints) -> Vec<api::Flag> {
    let layout = &text.extracted.layout;
    let mut flags = Vec::new();
    let mut add = |kind, spans: Vec<ByteSpan>, explain: &dyn Fn(usize) -> String| {
        if !spans.is_empty() {
            flags.push(flag(kind, explain(spans.len()), spans, points));
        }
    };
    add(FlagKind::Homoglyphs, text.words.look_alikes(), &|found| {
        format!(
            "Look-alike characters stand in for ordinary letters in {}. They were read as the letters that they resemble.",
            count(found, "word")
        )
    });
    add(FlagKind::InvisibleCharacters, text.words.with_invisibles(), &|found| {
        format!("Invisible characters break up {}. They were ignored.", count(found, "word"))
    });
    add(FlagKind::Homoglyphs, text.words.with_added_accents(), &|found| {
        format!("Accents were added to {} of English. They were ignored.", count(found, "word"))
    });
    add(FlagKind::InvisibleCharacters, text.words.reversed(), &|found| {
        format!(
            "An invisible character reverses the text in {}. It was read as it is shown, so marks within it are mirrored.",
            count(found, "place")
        )
    });
    add(FlagKind::AlteredSpacing, text.words.respaced(), &|found| {
        format!(
            "Spaces were put between letters or taken from between words in {}. The words were pieced together.",
            count(found, "place")
        )
    });
    let hidden: Vec<_> = layout.hidden.iter().filter(|hidden| !hidden.span.of(text.text()).trim().is_empty()).collect();
    add(FlagKind::HiddenText, hidden.iter().map(|hidden| hidden.span).collect(), &|found| {
        let ways: BTreeSet<Hiding> = hidden.iter().map(|hidden| hidden.how).collect();
        let ways: Vec<&str> = ways.into_iter().map(hiding_name).collect();
        format!(
            "Text that a reader cannot see stands in {} ({}). It was read as blank space and not counted.",
            count(found, "place"),
            ways.join(", ")
        )
    });
    let page = |number: &u32| {
        let start = *layout.pages.get((*number as usize).checked_sub(1)?)?;
        Some(ByteSpan { start, end: layout.pages.get(*number as usize).copied().unwrap_or(text.text().len() as u32) })
    };
    let scans = layout.ocr_pages.iter().map(|number| page(number).unwrap_or(ByteSpan::new(0, text.text().len())));
    add(FlagKind::Ocr, scans.collect(), &|found| {
        format!("OCR read {}, and may have misread some words.", count(found, "page"))
    });
    flags.extend(debris::flag(text, points));
    flags.extend(scholarship::flags(text, points));
    flags
}

/// The parts of a text that could not be read.
pub fn unread(text: &Analysed, points: &CodePoints) -> Vec<api::Flag> {
    let (layout, mut flags) = (&text.extracted.layout, Vec::new());
    let garbled =
        if layout.unread.iter().all(|unread| unread.garbled.is_empty()) { not_language(text) } else { Vec::new() };
    if !garbled.is_empty() {
        let places = count(garbled.len(), "place");
        let explanation =
            format!("The text in {places} is not language, so it could not be checked. Ask for the original file.");
        flags.push(flag(FlagKind::UnreadableText, explanation, garbled, points));
    }
    flags.extend(layout.unread.iter().map(|unread| {
        let kind = if unread.garbled.is_empty() { FlagKind::PagesNotChecked } else { FlagKind::UnreadableText };
        flag(kind, unread.explanation.clone(), unread.garbled.iter().copied(), points)
    }));
    flags
}

fn hiding_name(how: Hiding) -> &'static str {
    match how {
        Hiding::White => "the colour of the background",
        Hiding::Tiny => "tiny",
        Hiding::Transparent => "transparent",
        Hiding::OffPage => "off the page",
        Hiding::Marked => "marked as hidden",
        Hiding::Covered => "covered or clipped away",
    }
}

/// The paragraphs that are not language, or the whole text if it is not.
fn not_language(text: &Analysed) -> Vec<ByteSpan> {
    let garbled = |words: &Range<usize>| {
        !is_english(&text.terms()[words.clone()]) && !is_language(text.span_of(words.clone()).of(text.text()))
    };
    let body = 0..text.words.body_len();
    // Symbol soup has few words for its length.
    if (text.text().len() > 20 * body.len() && !is_language(text.text())) || garbled(&body) {
        return vec![ByteSpan::new(0, text.text().len())];
    }
    let paragraph = |word: usize| (word < body.end).then(|| text.paragraph_at(word));
    std::iter::successors(paragraph(0), |before| paragraph(before.end))
        .filter(garbled)
        .map(|words| text.span_of(words))
        .collect()
}

/// `set_aside` tells for each word whether matches in it do not count.
pub fn of_shares(text: &Analysed, points: &CodePoints, set_aside: &[bool]) -> Vec<api::Flag> {
    let body = text.words.body_len();
    let percent = |words: usize, high: f64| {
        Some(words as f64 / body.max(1) as f64).filter(|&share| share > high).map(|share| (100.0 * share).round())
    };
    let quoted = percent(text.quoted_words(0..body), HIGH_QUOTED_SHARE).map(|percent| {
        let explanation =
            format!("{percent}% of the text is quoted. Quotation marks do not make copied text the writer's own.");
        flag(FlagKind::HighQuotedShare, explanation, text.quotations().iter().copied(), points)
    });
    // Headers repeat on every page, but more furniture than body is as odd as the rest.
    let aside = set_aside[..body]
        .iter()
        .filter(|&&aside| aside)
        .count()
        .max(set_aside[body..].iter().filter(|&&aside| aside).count() / 2);
    // A workbook is all short cells, and hides nothing by that.
    let is_workbook = matches!(text.extracted.format, Format::Xlsx | Format::Xls | Format::Ods);
    let aside = percent(aside.min(body.max(1)), HIGH_SET_ASIDE_SHARE).filter(|_| !is_workbook).map(|_| {
        let percent = 100 * set_aside.iter().filter(|&&aside| aside).count() / set_aside.len().max(1);
        let explanation = format!("{percent}% of the text lies where matches are set aside, such as tables, references or a template. Check that it is not prose dressed up as those.");
        flag(FlagKind::HighSetAsideShare, explanation, stretches(set_aside).map(|words| text.span_of(words)), points)
    });
    quoted.into_iter().chain(aside).collect()
}

pub fn sources_cut(unlisted: usize) -> api::Flag {
    let explanation = format!(
        "Some of this text is also in {} not listed here. The score is not affected.",
        count(unlisted, "further document")
    );
    api::Flag { kind: FlagKind::ReportCut.into(), explanation, spans: Vec::new() }
}
