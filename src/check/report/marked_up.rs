//! The DOCX: a summary, then the submission with highlights and a comment for each passage.

use std::collections::BTreeSet;
use std::io::Cursor;

use docx_rs::{BreakType, Comment, Docx, LineSpacing, Paragraph, Run, RunFonts, Shading, Style, StyleType};

use super::findings::{COLOURS, Findings, Match, colour, within};
use super::pieces::{self, Piece};
use super::wording;
use crate::api::{self, FlagKind, MatchKind};
use crate::error::{Error, Reason, Result};
use crate::model::numerals::{count, number};

/// The page's highlight colours.
const FILLS: [&str; COLOURS] = ["FFE0D6", "D7E8FC", "D5F0DC", "ECDFFA", "FCEDBB", "CFF0F0", "FBDDEC", "E6E9C9"];
const WARNING: &str = "A3231A";
const MUTED: &str = "59616C";
/// Word shows a longer comment only in a pane of its own.
const QUOTED_CHARACTERS: usize = 1200;

pub fn write(findings: &Findings) -> Result<Vec<u8>> {
    let heading = |id: &str, name: &str, size, level| {
        let style = Style::new(id, StyleType::Paragraph).name(name).size(size).bold().outline_lvl(level);
        style.line_spacing(LineSpacing::new().before(280).after(100))
    };
    let mut docx = Docx::new()
        .default_fonts(RunFonts::new().ascii("Calibri").hi_ansi("Calibri"))
        .default_size(22)
        .default_line_spacing(LineSpacing::new().after(140))
        .add_style(heading("Heading1", "heading 1", 34, 0))
        .add_style(heading("Heading2", "heading 2", 26, 1));
    for paragraph in summary(findings).into_iter().chain(submission(findings)) {
        docx = docx.add_paragraph(paragraph);
    }
    let mut bytes = Cursor::new(Vec::new());
    docx.pack(&mut bytes).map_err(|cause| Error::new(Reason::Internal, format!("cannot write the DOCX: {cause}")))?;
    Ok(bytes.into_inner())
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

fn run(text: &str) -> Run {
    Run::new().add_text(plain(text.chars(), false))
}

fn line(text: &str) -> Paragraph {
    Paragraph::new().add_run(run(text))
}

fn labelled(label: &str, text: &str) -> Paragraph {
    Paragraph::new().add_run(run(label).bold()).add_run(run(&format!(" {text}")))
}

fn describe(source: &api::Source) -> String {
    let mut parts = vec![wording::document_name(source.document.as_ref()).to_owned()];
    parts.extend(wording::document_facts(source.document.as_ref()));
    parts.extend(wording::relations(source).map(str::to_owned));
    parts.join(" · ")
}

fn summary(findings: &Findings) -> Vec<Paragraph> {
    let report = findings.report;
    let mut lines = vec![
        line(wording::title(&report.name)).style("Heading1"),
        labelled(&format!("{}.", wording::score(report)), &wording::meaning(report, findings.groups.len())),
    ];
    if let Some(split) = report.breakdown.filter(|_| !findings.groups.is_empty()) {
        lines.push(line(&format!(
            "Verbatim (solid underline): {}. Edited (dashed): {}. Paraphrased (dotted): {}. Translated (wavy): {}. Not quoted or cited: {}.",
            count(split.verbatim, "word"),
            number(split.edited),
            number(split.paraphrased),
            number(split.translated),
            number(split.unattributed),
        )));
    }
    if !report.complete && report.error.is_none() {
        lines.push(Paragraph::new().add_run(run("Part of this document was not checked.").bold().color(WARNING)));
    }
    lines.extend(
        report
            .flags
            .iter()
            .map(|flag| labelled(&format!("{}.", wording::flag(flag.kind())), &wording::explanation(flag))),
    );
    lines.extend(wording::languages(report).map(|languages| line(&languages)));
    if report.error.is_none() {
        lines.extend(web(report));
    }
    if let Some(review) = findings.review {
        let mut text = review.note.clone();
        if !review.dismissed_passage_ids.is_empty() && wording::has_score(report) {
            text =
                format!("Without the dismissed passages the score is {}. {text}", wording::percent(review.similarity));
        }
        lines.push(labelled(&format!("Review: {}.", wording::verdict(review.verdict())), &text));
    }
    if !findings.groups.is_empty() {
        lines.push(line("Sources").style("Heading2"));
    }
    for (number, group) in (1..).zip(&findings.groups) {
        let mut text = format!(" {} · {}", wording::percent(group.primary.submission_share), describe(group.primary));
        if !group.others.is_empty() {
            text += &format!(" · also in {}", count(group.others.len(), "document"));
        }
        lines.push(Paragraph::new().add_run(shaded(run(&format!("[{number}]")).bold(), number)).add_run(run(&text)));
    }
    if !report.set_aside.is_empty() {
        lines.push(line("Set aside, and not counted").style("Heading2"));
    }
    for aside in &report.set_aside {
        let passages = count(aside.passages.len(), "passage");
        let text = match wording::holder(aside) {
            Some(name) => format!("{passages} in {name}"),
            None => format!("{passages}. {}", wording::set_aside(aside.reason()).1),
        };
        lines.push(labelled(&format!("{}:", wording::set_aside(aside.reason()).0), &text));
    }
    if !findings.text.is_empty() {
        lines.push(line("Submission").style("Heading2"));
    }
    lines
}

fn web(report: &api::Report) -> Vec<Paragraph> {
    let Some(check) = &report.web else { return vec![line("The web was not searched.")] };
    let mut lines = vec![labelled("Web:", &wording::web_search(check))];
    lines.extend(wording::unread_pages(report).map(|unread| labelled(&format!("{unread}:"), "")));
    lines.extend(
        check
            .unread_pages
            .iter()
            .map(|page| line(&format!("{}: {}", page.url, page.error.as_ref().map_or("", |error| &error.message)))),
    );
    lines
}

fn submission(findings: &Findings) -> Vec<Paragraph> {
    let matches = findings.in_reading_order();
    let mut starts = matches.into_iter().zip(1..).peekable();
    let mut open = BTreeSet::new();
    let mut paragraphs = Vec::new();
    for block in pieces::paragraphs(findings) {
        let mut paragraph = Paragraph::new();
        for piece in &block.pieces {
            while let Some((found, id)) = starts.next_if(|(found, _)| found.range.start < piece.range.end) {
                paragraph = paragraph.add_comment_start(comment(found, id));
                open.insert((found.range.end, id, found.number));
            }
            let run = styled(findings, piece, block.uncounted.is_some());
            paragraph = paragraph.add_run(if block.heading { run.bold() } else { run });
            while let Some(&(_, id, number)) = open.first().filter(|(end, ..)| *end <= piece.range.end) {
                open.pop_first();
                paragraph = close(paragraph, id, number);
            }
        }
        paragraphs.push(paragraph);
    }
    // A passage may end in the white space after the last paragraph.
    if let Some(last) = paragraphs.pop() {
        paragraphs.push(open.into_iter().fold(last, |paragraph, (_, id, number)| close(paragraph, id, number)));
    }
    paragraphs
}

fn close(paragraph: Paragraph, id: usize, number: usize) -> Paragraph {
    paragraph.add_comment_end(id).add_run(shaded(run(&format!("[{number}]")).bold().size(16), number))
}

fn shaded(run: Run, number: usize) -> Run {
    run.shading(Shading::new().fill(FILLS[colour(number)]))
}

fn styled(findings: &Findings, piece: &Piece, uncounted: bool) -> Run {
    let text = plain(findings.slice(piece.range.clone()).iter().copied(), piece.disguise.is_some());
    let mut run = match piece.disguise {
        Some(FlagKind::HiddenText) => Run::new().add_text(format!("[hidden: {text}]")).italic().color(WARNING),
        Some(_) => Run::new().add_text(text).bold().color(WARNING),
        None if uncounted || piece.given => Run::new().add_text(text).color(MUTED),
        None => Run::new().add_text(text),
    };
    if let Some(found) = piece.owner.and_then(|owner| findings.matches.get(owner)).filter(|found| !found.dismissed) {
        run = shaded(run, found.number).underline(match found.passage.kind() {
            MatchKind::Verbatim => "single",
            MatchKind::Edited => "dash",
            MatchKind::Translated => "wave",
            MatchKind::Paraphrased | MatchKind::Unspecified => "dotted",
        });
    }
    run
}

fn comment(found: &Match, id: usize) -> Comment {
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
    // One paragraph with line breaks: docx-rs writes a comment once for each of its paragraphs.
    let below =
        |paragraph: Paragraph, run| paragraph.add_run(Run::new().add_break(BreakType::TextWrapping)).add_run(run);
    let mut text = below(labelled(&format!("Source {}:", found.number), &source), run(&facts));
    if let Some(excerpt) = passage.source_excerpt.as_ref().filter(|excerpt| !excerpt.text.is_empty()) {
        let range = within(passage.source, usize::MAX);
        let words = excerpt.text.chars().skip(range.start.saturating_sub(excerpt.start as usize));
        let words: String = words.take(range.len().min(QUOTED_CHARACTERS)).collect();
        let cut = if range.len() > QUOTED_CHARACTERS { "…" } else { "" };
        text = below(text, run(&format!("The source says: “{words}{cut}”")).italic());
    }
    // The report has no time of its own, and an empty date is not valid. Word's own files use this one for none.
    Comment::new(id).author("corpusd").date("1900-01-01T00:00:00Z").add_paragraph(text)
}
