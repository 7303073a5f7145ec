//! The DOCX: a summary, then the submission with highlights and a comment for each passage.

use std::collections::{BTreeMap, BTreeSet};

use maud::{Markup, html};

use super::findings::{COLOURS, Findings, Match, colour, within};
use super::ooxml::{self, Look};
use super::pieces::{self, Piece};
use super::{Options, wording};
use crate::api::{self, FlagKind, MatchKind};
use crate::error::Result;
use crate::model::numerals::{count, number};

/// The page's highlight colours.
const FILLS: [&str; COLOURS] = ["FFE0D6", "D7E8FC", "D5F0DC", "ECDFFA", "FCEDBB", "CFF0F0", "FBDDEC", "E6E9C9"];
const WARNING: &str = "A3231A";
const MUTED: &str = "59616C";
/// Word shows a longer comment only in a pane of its own.
const QUOTED_CHARACTERS: usize = 1200;

pub fn write(findings: &Findings, options: &Options) -> Result<Vec<u8>> {
    let time = options.check_time.and_then(|time| jiff::Timestamp::from_second(time.seconds).ok());
    let commented = if findings.text.is_empty() { Vec::new() } else { findings.in_reading_order() };
    let body = html! { (summary(findings, options)) (sources(findings)) (submission(findings, &commented)) };
    ooxml::pack(
        body,
        html! { @for (id, found) in (1..).zip(&commented) { (ooxml::comment(id, time, comment(found))) } },
    )
}

/// Text that XML can hold, with hidden characters named.
fn plain(text: impl IntoIterator<Item = char>, flagged: bool) -> String {
    let mut plain = String::new();
    for c in text {
        match pieces::invisible_name(c, flagged) {
            Some(name) => plain.extend(["[", &name, "]"]),
            None if c == '\r' => {}
            None if c.is_control() => plain.push(' '),
            None => plain.push(c),
        }
    }
    plain
}

fn run(text: &str, look: Look) -> Markup {
    ooxml::run(&plain(text.chars(), false), look)
}

fn bold() -> Look {
    Look { bold: true, ..Look::default() }
}

fn heading(level: u8, text: &str) -> Markup {
    ooxml::heading(level, run(text, Look::default()))
}

fn line(text: &str) -> Markup {
    html! { w:p { (run(text, Look::default())) } }
}

fn labelled(label: &str, text: &str) -> Markup {
    html! { w:p { (run(label, bold())) (run(&format!(" {text}"), Look::default())) } }
}

fn badge(number: usize, small: bool) -> Markup {
    run(&format!("[{number}]"), Look { small, fill: Some(FILLS[colour(number)]), ..bold() })
}

fn describe(source: &api::Source) -> String {
    let mut parts = vec![wording::document_name(source.document.as_ref()).to_owned()];
    parts.extend(wording::document_facts(source.document.as_ref()));
    parts.extend(wording::relations(source).map(str::to_owned));
    parts.join(" · ")
}

fn summary(findings: &Findings, options: &Options) -> Markup {
    let (report, split) = (findings.report, findings.figures.breakdown);
    let mut facts = vec![if options.for_writer { "Writer’s copy" } else { "Similarity report" }.to_owned()];
    facts.extend(report.basis.iter().flat_map(|basis| wording::order_and_author(&basis.order_id, &basis.author_id)));
    facts.extend(options.check_time.map(|time| format!("Checked {}", wording::moment(&time))));
    html! {
        (heading(1, wording::title(&report.name)))
        (line(&facts.join(" · ")))
        (labelled(&format!("{}.", wording::score(findings)), &wording::meaning(findings)))
        @if !findings.groups.is_empty() {
            (line(&wording::counting(findings)))
            (line(&format!(
                "Verbatim (solid underline): {}. Edited (dashed): {}. Paraphrased (dotted): {}. Translated (wavy): {}. Not quoted or cited: {}.",
                count(split.verbatim, "word"),
                number(split.edited),
                number(split.paraphrased),
                number(split.translated),
                number(split.unattributed),
            )))
        }
        @if !report.complete && report.error.is_none() {
            w:p { (run("Part of this document was not checked.", Look { colour: Some(WARNING), ..bold() })) }
        }
        @for flag in &report.flags { (labelled(&format!("{}.", wording::flag(flag.kind())), &wording::explanation(flag))) }
        @if let Some(languages) = wording::languages(report) { (line(&languages)) }
        @if report.error.is_none() { (web(report)) }
        @if let Some(review) = findings.review {
            (labelled(&format!("Review: {}.", wording::verdict(review.verdict())), &wording::signature(review).join(" · ")))
            @for paragraph in review.note.lines() { (line(paragraph)) }
        }
    }
}

fn sources(findings: &Findings) -> Markup {
    let mut reasons: BTreeMap<_, usize> = BTreeMap::new();
    for aside in &findings.report.set_aside {
        *reasons.entry(aside.reason()).or_default() += aside.passages.len();
    }
    html! {
        @if !findings.groups.is_empty() { (heading(2, "Sources")) }
        @for (number, group) in (1..).zip(&findings.groups) {
            @let share = if findings.figures.by_group[number - 1] == 0 { "Dismissed".to_owned() } else { wording::percent(findings.figures.share_of(number)) };
            @let others = (!group.others.is_empty()).then(|| format!("also in {}", count(group.others.len(), "document")));
            @let facts = [Some(share), Some(describe(group.primary.lead)), wording::versions(&group.primary), others];
            w:p { (badge(number, false)) (run(&format!(" {}", Vec::from_iter(facts.into_iter().flatten()).join(" · ")), Look::default())) }
        }
        @if !reasons.is_empty() { (heading(2, "Set aside, and not counted")) }
        @for (reason, passages) in reasons {
            @let (name, why) = wording::set_aside(reason);
            (labelled(&format!("{name}:"), &format!("{}. {why}", count(passages, "passage"))))
        }
    }
}

fn web(report: &api::Report) -> Markup {
    let Some(check) = &report.web else { return line("The web was not searched.") };
    html! {
        (labelled("Web:", &wording::web_search(check)))
        @if let Some(unread) = wording::unread_pages(report) { (labelled(&format!("{unread}:"), "")) }
        @for page in &check.unread_pages {
            (line(&format!("{}: {}", page.url, page.error.as_ref().map_or("", |error| &error.message))))
        }
    }
}

fn submission(findings: &Findings, commented: &[&Match]) -> Markup {
    let mut starts = commented.iter().zip(1..).peekable();
    let mut open = BTreeSet::new();
    let blocks = pieces::paragraphs(findings);
    let last = blocks.last().and_then(|block| block.pieces.last()).map_or(0, |piece| piece.range.end);
    html! {
        @if !blocks.is_empty() { (heading(2, "Submission")) }
        @for block in &blocks {
            w:p {
                @for piece in &block.pieces {
                    // A passage may end in the white space after the last paragraph.
                    @let end = if piece.range.end == last { usize::MAX } else { piece.range.end };
                    @while let Some((found, id)) = starts.next_if(|(found, _)| found.range.start < end) {
                        @let _ = open.insert((found.range.end, id, found.number));
                        (ooxml::comment_start(id))
                    }
                    (styled(findings, piece, block.heading, block.uncounted.is_some()))
                    @while let Some((_, id, number)) = open.first().copied().filter(|first| first.0 <= end) {
                        @let _ = open.pop_first();
                        (ooxml::comment_end(id)) (badge(number, true))
                    }
                }
            }
        }
    }
}

fn styled(findings: &Findings, piece: &Piece, heading: bool, uncounted: bool) -> Markup {
    let mut text = plain(findings.slice(piece.range.clone()).iter().copied(), piece.disguise.is_some());
    let mut look = Look { bold: heading, ..Look::default() };
    match piece.disguise {
        Some(FlagKind::HiddenText) => {
            (text, look.italic, look.colour) = (format!("[hidden: {text}]"), true, Some(WARNING))
        }
        Some(_) => (look.bold, look.colour) = (true, Some(WARNING)),
        None => look.colour = (uncounted || piece.given).then_some(MUTED),
    }
    if let Some(found) = piece.owner.and_then(|owner| findings.matches.get(owner)).filter(|found| !found.dismissed) {
        look.fill = Some(FILLS[colour(found.number)]);
        look.underline = Some(match found.passage.kind() {
            MatchKind::Verbatim => "single",
            MatchKind::Edited => "dash",
            MatchKind::Translated => "wave",
            MatchKind::Paraphrased | MatchKind::Unspecified => "dotted",
        });
    }
    ooxml::run(&text, look)
}

fn comment(found: &Match) -> Markup {
    let passage = found.passage;
    let mut source = describe(found.source);
    if passage.source_page > 0 {
        source += &format!(" · page {}", passage.source_page);
    }
    let facts = format!(
        "{}{}, {}. {}. {}",
        if found.dismissed { "Dismissed by the reviewer. " } else { "" },
        wording::kind(passage.kind()),
        count(found.words(), "word"),
        wording::attribution(passage.quoted, passage.cited),
        passage.explanation,
    );
    let quoted = passage.source_excerpt.as_ref().filter(|excerpt| !excerpt.text.is_empty()).map(|excerpt| {
        let range = within(passage.source, usize::MAX);
        let words = excerpt.text.chars().skip(range.start.saturating_sub(excerpt.start as usize));
        let words: String = words.take(range.len().min(QUOTED_CHARACTERS)).collect();
        format!("The source says: “{words}{}”", if range.len() > QUOTED_CHARACTERS { "…" } else { "" })
    });
    html! {
        (labelled(&format!("Source {}:", found.number), &source))
        (line(&facts))
        @if let Some(quoted) = quoted { w:p { (run(&quoted, Look { italic: true, ..Look::default() })) } }
    }
}
