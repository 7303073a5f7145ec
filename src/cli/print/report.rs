//! A report as a person reads it in a terminal.

use std::io;

use super::columns::{screen_width, side_by_side, wrap};
use super::{Printer, describe};
use crate::api;
use crate::check::report::wording::{self, percent};
use crate::check::report::{Findings, Group, draft_changes, searched};
use crate::model::numerals::count;

const INDENT: &str = "    ";
const OTHERS_NAMED: usize = 3;

pub fn print(out: &mut Printer, report: &api::Report) -> io::Result<()> {
    let findings = Findings::of(report, None);
    summary(out, report, findings.figures.sources())?;
    let width = screen_width() - INDENT.len();
    let mut passages = findings.in_reading_order();
    passages.sort_by_key(|found| found.number);
    let mut passages = passages.into_iter().peekable();
    for (number, group) in (1..).zip(&findings.groups) {
        out.line("")?;
        source(out, &findings, number, group)?;
        while let Some(found) = passages.next_if(|found| found.number == number) {
            let elsewhere =
                (!std::ptr::eq(found.source, group.primary.lead)).then(|| format!("in {}", title(found.source)));
            print_passage(out, found.passage, elsewhere.as_deref(), width)?;
        }
    }
    for lead in &report.leads {
        out.line("")?;
        out.line(format_args!("Lead, not in the score: {}", lead.document.as_ref().map(describe).unwrap_or_default()))?;
        wrap(&lead.explanation, width).iter().try_for_each(|row| out.line(format_args!("{INDENT}{row}")))?;
        lead.passages.iter().try_for_each(|passage| out.line("").and_then(|()| print_sides(out, passage, width)))?;
    }
    if !report.set_aside.is_empty() {
        out.line("")?;
        out.line("Set aside, and not counted:")?;
    }
    for alike in report.set_aside.chunk_by(|a, b| a.explanation == b.explanation) {
        let (named, others) = alike.split_at(alike.len().min(OTHERS_NAMED));
        for aside in named {
            let document = aside.document.as_ref().map(|document| describe(document) + ", ").unwrap_or_default();
            let passages = count(aside.passages.len(), "passage");
            out.line(format_args!("  - {document}{passages}: {}", aside.explanation))?;
        }
        if !others.is_empty() {
            out.line(format_args!("{INDENT}The same in {}; --json lists them", count(others.len(), "more document")))?;
        }
    }
    Ok(())
}

fn summary(out: &mut Printer, report: &api::Report, sources: usize) -> io::Result<()> {
    let (name, words) = (&report.name, report.words.unwrap_or_default());
    let counted = count(words.counted, "counted word");
    out.line(match report.outcome() {
        api::Outcome::Matches => {
            let sources = count(sources, "source");
            format!("{name}: {} reused, from {sources} ({} of {counted})", percent(report.similarity), words.matched)
        }
        api::Outcome::NoMatches => format!("{name}: no matches in {counted}"),
        _ => format!("{name}: INCOMPLETE: no matches in the part that could be checked ({counted})"),
    })?;
    if !report.summary.is_empty() {
        out.line(format_args!("  {}", report.summary))?;
    }
    for sentence in searched(report).into_iter().chain(draft_changes(report)) {
        out.line(format_args!("  {sentence}"))?;
    }
    if let Some(split) = report.breakdown.filter(|_| words.matched > 0) {
        let api::Breakdown { verbatim, edited, paraphrased, translated, .. } = split;
        let translated = if translated > 0 { format!(", {translated} translated") } else { String::new() };
        out.line(format_args!(
            "  Words: {verbatim} verbatim, {edited} lightly edited, {paraphrased} paraphrased{translated}"
        ))?;
        if split.unattributed < words.matched {
            out.line(format_args!("  Without quoted and cited passages: {}", percent(report.similarity_unattributed)))?;
        }
    }
    if !report.complete && report.outcome() == api::Outcome::Matches {
        out.line("  INCOMPLETE: some part was not checked, so more may be reused")?;
    }
    if report
        .basis
        .as_ref()
        .is_some_and(|basis| basis.schema_version > 0 && basis.texts == 0 && basis.libraries.is_empty())
    {
        out.line("  Warning: the corpus is empty; `corpusd ingest` fills it")?;
    }
    if let Some(languages) = wording::languages(report) {
        out.line(format_args!("  {languages}"))?;
    }
    for flag in &report.flags {
        let label = if flag.kind() == api::FlagKind::ReportCut { "Note" } else { "Warning" };
        out.line(format_args!("  {label}: {}", flag.explanation))?;
    }
    if let Some(web) = &report.web {
        let (pages, coverage) = (count(web.pages_read, "page"), percent(web.coverage));
        out.line(format_args!("  Web: {} queries covered {coverage} of the text; {pages} read", web.queries))?;
        for page in &web.unread_pages {
            out.line(format_args!("    Not read: {}: {}", page.url, page.error.clone().unwrap_or_default().message))?;
        }
    }
    Ok(())
}

fn source(out: &mut Printer, findings: &Findings, number: usize, Group { primary, others }: &Group) -> io::Result<()> {
    out.line(format_args!("{:<4}{}", format!("{number}."), title(primary.lead)))?;
    let words = count(findings.figures.by_group[number - 1], "word");
    let (submission, source) = (percent(findings.figures.share_of(number)), percent(primary.lead.source_share));
    out.line(format_args!("{INDENT}{words}: {submission} of the submission, {source} of the source"))?;
    if let Some(versions) = wording::versions(primary) {
        let named = primary.sources().map(|version| wording::document_name(version.document.as_ref()));
        out.line(format_args!("{INDENT}{versions}: {}", named.collect::<Vec<_>>().join("; ")))?;
    }
    if !others.is_empty() {
        let named: Vec<String> = others.iter().take(OTHERS_NAMED).map(|other| title(other.lead)).collect();
        let more = if others.len() > OTHERS_NAMED { "; --json lists the rest" } else { "" };
        out.line(format_args!("{INDENT}Also in {}: {}{more}", count(others.len(), "document"), named.join("; ")))?;
    }
    Ok(())
}

fn title(source: &api::Source) -> String {
    let author = if source.same_author { ", same author" } else { "" };
    let order = if source.same_order { ", same order" } else { "" };
    let customer = if source.same_customer { ", same customer" } else { "" };
    format!("{}{author}{order}{customer}", source.document.as_ref().map(describe).unwrap_or_default())
}

fn print_passage(out: &mut Printer, passage: &api::Passage, place: Option<&str>, width: usize) -> io::Result<()> {
    let attribution = (passage.quoted || passage.cited).then(|| wording::attribution(passage));
    let marks = [Some(wording::kind(passage.kind())), wording::confidence(passage.confidence()), attribution, place];
    out.line("")?;
    out.line(format_args!("{INDENT}[{}]", marks.into_iter().flatten().collect::<Vec<_>>().join("; ")))?;
    wrap(&passage.explanation, width).iter().try_for_each(|row| out.line(format_args!("{INDENT}{row}")))?;
    print_sides(out, passage, width)
}

fn print_sides(out: &mut Printer, passage: &api::Passage, width: usize) -> io::Result<()> {
    let heading = |side: &str, page| if page == 0 { side.to_owned() } else { format!("{side}, page {page}") };
    let mut rows =
        side_by_side(&heading("SUBMISSION", passage.submission_page), &heading("SOURCE", passage.source_page), width);
    for (place, pair) in passage.sentences.iter().enumerate() {
        if place > 0 {
            rows.extend(side_by_side("", "", width));
        }
        rows.extend(side_by_side(&pair.submission_text, &pair.source_text, width));
        rows.extend(wrap(&wording::word_links(pair).join(", "), width).into_iter().filter(|row| !row.is_empty()));
    }
    rows.iter().try_for_each(|row| out.line(format_args!("{INDENT}{row}")))
}
