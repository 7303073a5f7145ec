//! A report as a person reads it in a terminal.

use std::io;

use super::columns::{screen_width, side_by_side, wrap};
use super::{Printer, describe};
use crate::api;
use crate::check::report::wording::{self, percent};
use crate::check::report::{Group, fold};
use crate::model::numerals::count;

const INDENT: &str = "    ";

pub fn print(out: &mut Printer, report: &api::Report) -> io::Result<()> {
    summary(out, report)?;
    let width = screen_width() - INDENT.len();
    for (place, group) in fold(&report.sources).iter().enumerate() {
        out.line("")?;
        source(out, place + 1, group, width)?;
    }
    if !report.set_aside.is_empty() {
        out.line("")?;
        out.line("Set aside, and not counted:")?;
    }
    for aside in &report.set_aside {
        let document = aside.document.as_ref().map(describe).unwrap_or_default();
        let passages = count(aside.passages.len(), "passage");
        out.line(format_args!("  - {document}, {passages}: {}", aside.explanation))?;
    }
    Ok(())
}

fn summary(out: &mut Printer, report: &api::Report) -> io::Result<()> {
    let (name, words) = (&report.name, report.words.unwrap_or_default());
    let counted = count(words.counted, "counted word");
    out.line(match report.outcome() {
        api::Outcome::Matches => {
            let sources = count(report.sources.len(), "source");
            format!("{name}: {} reused, from {sources} ({} of {counted})", percent(report.similarity), words.matched)
        }
        api::Outcome::NoMatches => format!("{name}: no matches in {counted}"),
        _ => format!("{name}: INCOMPLETE: no matches in the part that could be checked ({counted})"),
    })?;
    if let Some(split) = report.breakdown.filter(|_| words.matched > 0) {
        let api::Breakdown { verbatim, edited, paraphrased, .. } = split;
        out.line(format_args!("  Words: {verbatim} verbatim, {edited} lightly edited, {paraphrased} paraphrased"))?;
        if split.unattributed < words.matched {
            out.line(format_args!("  Without quoted and cited passages: {}", percent(report.similarity_unattributed)))?;
        }
    }
    if !report.complete && report.outcome() == api::Outcome::Matches {
        out.line("  INCOMPLETE: some part was not checked, so more may be reused")?;
    }
    if report.basis.as_ref().is_some_and(|basis| basis.schema_version > 0 && basis.texts == 0) {
        out.line("  Warning: the corpus is empty; `corpusd ingest` fills it")?;
    }
    for flag in &report.flags {
        out.line(format_args!("  Warning: {}", flag.explanation))?;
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

fn source(out: &mut Printer, number: usize, group: &Group, width: usize) -> io::Result<()> {
    let Group { oldest: leader, copies } = group;
    out.line(format_args!("{:<4}{}", format!("{number}."), title(leader)))?;
    let (words, submission, source) =
        (count(leader.matched_words, "word"), percent(leader.submission_share), percent(leader.source_share));
    out.line(format_args!("{INDENT}{words}: {submission} of the submission, {source} of the source"))?;
    for copy in copies {
        out.line(format_args!("{INDENT}Also in its near copy {}: {}", title(copy), count(copy.matched_words, "word")))?;
    }
    for passage in &leader.passages {
        print_passage(out, passage, None, width)?;
    }
    // A later draft can hold reuse that the oldest lacks, and that counts too.
    let mut shown: Vec<_> = leader.passages.iter().filter_map(|passage| passage.counted_words).collect();
    for copy in copies {
        for passage in &copy.passages {
            let words = passage.counted_words.unwrap_or_default();
            if !shown.iter().any(|span| span.start <= words.start && words.end <= span.end) {
                shown.push(words);
                print_passage(out, passage, Some(&format!("in {}", title(copy))), width)?;
            }
        }
    }
    Ok(())
}

fn title(source: &api::Source) -> String {
    let author = if source.same_author { ", same author" } else { "" };
    let order = if source.same_order { ", same order" } else { "" };
    format!("{}{author}{order}", source.document.as_ref().map(describe).unwrap_or_default())
}

fn print_passage(out: &mut Printer, passage: &api::Passage, place: Option<&str>, width: usize) -> io::Result<()> {
    let attribution = (passage.quoted || passage.cited).then(|| wording::attribution(passage.quoted, passage.cited));
    let marks = [Some(wording::kind(passage.kind())), wording::confidence(passage.confidence()), attribution, place];
    out.line("")?;
    out.line(format_args!("{INDENT}[{}]", marks.into_iter().flatten().collect::<Vec<_>>().join("; ")))?;
    wrap(&passage.explanation, width).iter().try_for_each(|row| out.line(format_args!("{INDENT}{row}")))?;
    let heading = |side: &str, page| if page == 0 { side.to_owned() } else { format!("{side}, page {page}") };
    let mut rows =
        side_by_side(&heading("SUBMISSION", passage.submission_page), &heading("SOURCE", passage.source_page), width);
    for (place, pair) in passage.sentences.iter().enumerate() {
        if place > 0 {
            rows.extend(side_by_side("", "", width));
        }
        rows.extend(side_by_side(&pair.submission_text, &pair.source_text, width));
    }
    rows.iter().try_for_each(|row| out.line(format_args!("{INDENT}{row}")))
}
