//! What the Word and PDF files say beside the submission: a summary, and a comment on each passage that counts.

use std::collections::BTreeMap;
use std::fmt;

use super::findings::Findings;
use super::matches::{Match, within};
use super::{Options, draft_changes, exhibits, pieces, searched, wording};
use crate::api;
use crate::model::numerals::{count, number};

/// Word shows a longer comment only in a pane of its own.
const QUOTED_CHARACTERS: usize = 1200;

pub enum Line {
    Heading(u8, String),
    Plain(String),
    Labelled(String, String),
    Warning(String),
    /// A source's number, and what is known of it.
    Source(usize, String),
    Quotation(String),
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = match self {
            Self::Heading(_, text) | Self::Plain(text) | Self::Warning(text) | Self::Quotation(text) => text,
            Self::Labelled(label, text) => &format!("{label} {text}"),
            Self::Source(number, text) => &format!("[{number}] {text}"),
        };
        f.write_str(&printable(text.chars(), false))
    }
}

/// Text that XML can hold, with hidden characters named.
pub fn printable(text: impl IntoIterator<Item = char>, flagged: bool) -> String {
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

fn labelled(label: impl Into<String>, text: impl Into<String>) -> Line {
    Line::Labelled(label.into(), text.into())
}

/// A note's paragraphs, the first after a label.
fn note(label: &str, text: &str) -> impl Iterator<Item = Line> {
    let line =
        move |(place, line): (usize, &str)| if place == 0 { labelled(label, line) } else { Line::Plain(line.into()) };
    Vec::from_iter(text.lines().enumerate().map(line)).into_iter()
}

fn describe(document: Option<&api::Document>) -> Vec<String> {
    [vec![wording::document_name(document).to_owned()], wording::document_facts(document)].concat()
}

fn describe_source(source: &api::Source) -> String {
    let mut parts = describe(source.document.as_ref());
    parts.extend(wording::relations(source).map(str::to_owned));
    parts.join(" · ")
}

/// `notice` says why this is not the submission's own file.
pub fn summary(findings: &Findings, options: &Options, notice: Option<&str>) -> Vec<Line> {
    let (report, split) = (findings.report, findings.figures.breakdown);
    let mut facts = vec![if options.for_writer { "Writer’s copy" } else { "Similarity report" }.to_owned()];
    facts.extend(report.basis.iter().flat_map(|basis| wording::order_and_author(&basis.order_id, &basis.author_id)));
    facts.extend(options.check_time.map(|time| format!("Checked {}", wording::moment(&time))));
    let mut lines = vec![
        Line::Heading(1, wording::title(&report.name).to_owned()),
        Line::Plain(facts.join(" · ")),
        labelled(format!("{}.", wording::score(findings)), wording::meaning(findings)),
    ];
    lines.extend((!report.summary.is_empty()).then(|| labelled(&report.summary, "")));
    lines.extend(searched(report).into_iter().chain(draft_changes(report)).map(Line::Plain));
    lines.extend(notice.map(|notice| Line::Warning(notice.to_owned())));
    if !findings.groups.is_empty() {
        lines.push(Line::Plain(wording::counting(findings)));
        lines.push(Line::Plain(format!(
            "Verbatim: {}. Edited: {}. Paraphrased: {}. Translated: {}. Not quoted or cited: {}.",
            count(split.verbatim, "word"),
            number(split.edited),
            number(split.paraphrased),
            number(split.translated),
            number(split.unattributed),
        )));
    }
    if !report.complete && report.error.is_none() {
        lines.push(Line::Warning("Part of this document was not checked.".to_owned()));
    }
    lines.extend(
        report
            .flags
            .iter()
            .map(|flag| labelled(format!("{}.", wording::flag(flag.kind())), wording::explanation(flag))),
    );
    lines.extend(wording::languages(report).map(Line::Plain));
    if report.error.is_none() {
        web(report, &mut lines);
    }
    if let Some(review) = findings.review {
        lines.push(labelled(
            format!("Review: {}.", wording::verdict(review.verdict())),
            wording::signature(review).join(" · "),
        ));
        lines.extend(note("Note for the writer:", &review.writer_note));
        lines.extend(note(&format!("Internal note by {}:", wording::note_author(review)), &review.note));
    }
    sources(findings, &mut lines);
    leads(findings, &mut lines);
    set_aside(report, &mut lines);
    lines
}

fn web(report: &api::Report, lines: &mut Vec<Line>) {
    let Some(check) = &report.web else { return };
    lines.push(labelled("Web:", wording::web_search(check)));
    lines.extend(wording::unread_pages(report).map(|unread| labelled(format!("{unread}:"), "")));
    for page in &check.unread_pages {
        lines.push(Line::Plain(format!("{}: {}", page.url, page.error.as_ref().map_or("", |error| &error.message))));
    }
}

fn sources(findings: &Findings, lines: &mut Vec<Line>) {
    lines.extend((!findings.groups.is_empty()).then(|| Line::Heading(2, "Sources".to_owned())));
    for (number, group) in (1..).zip(&findings.groups) {
        let share = match findings.figures.by_group[number - 1] {
            0 => "Dismissed".to_owned(),
            _ => wording::percent(findings.figures.share_of(number)),
        };
        let others = (!group.others.is_empty()).then(|| format!("also in {}", count(group.others.len(), "document")));
        let facts = [Some(share), Some(describe_source(group.primary.lead)), wording::versions(&group.primary), others];
        lines.push(Line::Source(number, Vec::from_iter(facts.into_iter().flatten()).join(" · ")));
    }
}

fn leads(findings: &Findings, lines: &mut Vec<Line>) {
    if !findings.report.leads.is_empty() {
        lines.extend([Line::Heading(2, "Leads".to_owned()), Line::Plain(wording::LEADS.to_owned())]);
    }
    for lead in &findings.report.leads {
        lines.push(labelled(describe(lead.document.as_ref()).join(" · ") + ":", &lead.explanation));
        lines.extend(exhibits::details(lead).map(Line::Plain));
        for passage in &lead.passages {
            let own = findings.slice(within(passage.submission, findings.text.len()));
            lines.extend((!own.is_empty()).then(|| quotation("The submission says", own.iter().copied())));
            lines.extend(source_text(passage));
        }
    }
}

fn set_aside(report: &api::Report, lines: &mut Vec<Line>) {
    let mut reasons: BTreeMap<_, usize> = BTreeMap::new();
    for aside in &report.set_aside {
        *reasons.entry(aside.reason()).or_default() += aside.passages.len();
    }
    lines.extend((!reasons.is_empty()).then(|| Line::Heading(2, "Set aside, and not counted".to_owned())));
    for (reason, passages) in reasons {
        let (name, why) = wording::set_aside(reason);
        lines.push(labelled(format!("{name}:"), format!("{}. {why}", count(passages, "passage"))));
    }
}

fn quotation(label: &str, mut text: impl Iterator<Item = char>) -> Line {
    let words: String = text.by_ref().take(QUOTED_CHARACTERS).collect();
    Line::Quotation(format!("{label}: “{words}{}”", if text.next().is_some() { "…" } else { "" }))
}

fn source_text(passage: &api::Passage) -> Option<Line> {
    let excerpt = passage.source_excerpt.as_ref().filter(|excerpt| !excerpt.text.is_empty())?;
    let range = within(passage.source, usize::MAX);
    let words = excerpt.text.chars().skip(range.start.saturating_sub(excerpt.start as usize));
    Some(quotation("The source says", words.take(range.len())))
}

/// The passages that get a comment, in the order of the text.
pub fn commented<'a>(findings: &'a Findings) -> Vec<&'a Match<'a>> {
    let mut shown = findings.in_reading_order();
    shown.retain(|found| !found.dismissed && !found.range.is_empty());
    shown
}

pub fn comment(findings: &Findings, found: &Match) -> Vec<Line> {
    let passage = found.passage;
    let page = if passage.source_page > 0 { format!(" · page {}", passage.source_page) } else { String::new() };
    let (kind, words) = (wording::kind(passage.kind()), count(found.words(), "word"));
    let mut lines = vec![labelled(wording::advice(passage, found.source), "")];
    lines.extend(note("The reviewer adds:", findings.note_on(found).unwrap_or_default()));
    lines.push(labelled(format!("Source {}:", found.number), describe_source(found.source) + &page));
    lines.push(Line::Plain(format!("{kind}, {words}. {}. {}", wording::attribution(passage), passage.explanation)));
    lines.extend(source_text(passage));
    lines
}
