//! The DOCX that is built from the text: a summary, then the submission with highlights and comments.

use std::collections::BTreeSet;
use std::io::Cursor;

use docx_rs::{BreakType, Comment, Docx, LineSpacing, Paragraph, Run, RunFonts, Shading, Style, StyleType};

use super::findings::{COLOURS, Findings, colour};
use super::pieces::{self, Piece};
use super::remarks::{self, Line, printable};
use crate::api::{FlagKind, MatchKind};
use crate::error::{Error, Reason, Result};

/// The page's highlight colours.
const FILLS: [&str; COLOURS] = ["FFE0D6", "D7E8FC", "D5F0DC", "ECDFFA", "FCEDBB", "CFF0F0", "FBDDEC", "E6E9C9"];
const WARNING: &str = "A3231A";
const MUTED: &str = "59616C";
const LEGEND: &str =
    "The underline is solid for verbatim text, dashed for edited, dotted for paraphrased and wavy for translated.";

/// `date` is that of the comments.
pub fn report(findings: &Findings, summary: &[Line], date: &str) -> Result<Vec<u8>> {
    let mut body = Vec::from_iter(summary.iter().map(paragraph));
    if !findings.text.is_empty() {
        body.push(paragraph(&Line::Heading(2, "Submission".to_owned())));
        body.extend((!findings.cells.is_empty()).then(|| paragraph(&Line::Quotation(LEGEND.to_owned()))));
        body.extend(submission(findings, date));
    }
    pack(body)
}

/// The submission's paragraphs and nothing else, to be laid out on pages.
pub fn text_alone(findings: &Findings) -> Result<Vec<u8>> {
    let unmarked = |block: pieces::Paragraph| {
        let text = block.pieces.iter().flat_map(|piece| findings.slice(piece.range.clone()));
        let run = Run::new().add_text(printable(text.copied(), false));
        Paragraph::new().add_run(if block.heading { run.bold() } else { run })
    };
    pack(pieces::paragraphs(findings).into_iter().map(unmarked).collect())
}

fn pack(body: Vec<Paragraph>) -> Result<Vec<u8>> {
    let fonts = RunFonts::new().ascii("Calibri").hi_ansi("Calibri");
    let mut document =
        Docx::new().default_fonts(fonts).default_size(22).default_line_spacing(LineSpacing::new().after(140));
    for (level, size) in [(1, 34), (2, 26)] {
        let style = Style::new(format!("Heading{level}"), StyleType::Paragraph).name(format!("heading {level}"));
        let spacing = LineSpacing::new().before(280).after(100);
        document =
            document.add_style(style.based_on("Normal").bold().size(size).line_spacing(spacing).outline_lvl(level - 1));
    }
    let mut file = Cursor::new(Vec::new());
    let packed = body.into_iter().fold(document, Docx::add_paragraph).build().pack(&mut file);
    packed.map_err(|cause| Error::new(Reason::Internal, format!("cannot write the DOCX: {cause}")))?;
    Ok(file.into_inner())
}

fn run(text: &str) -> Run {
    Run::new().add_text(printable(text.chars(), false))
}

fn badge(number: usize) -> Run {
    run(&format!("[{number}]")).bold().shading(Shading::new().fill(FILLS[colour(number)]))
}

fn paragraph(line: &Line) -> Paragraph {
    let empty = Paragraph::new();
    match line {
        Line::Heading(level, text) => empty.style(&format!("Heading{level}")).keep_next(true).add_run(run(text)),
        Line::Plain(text) => empty.add_run(run(text)),
        Line::Labelled(label, text) => empty.add_run(run(label).bold()).add_run(run(&format!(" {text}"))),
        Line::Warning(text) => empty.add_run(run(text).bold().color(WARNING)),
        Line::Source(number, text) => empty.add_run(badge(*number)).add_run(run(&format!(" {text}"))),
        Line::Quotation(text) => empty.add_run(run(text).italic()),
    }
}

/// docx-rs writes a comment once for each of its paragraphs, so line breaks part the lines.
fn as_one(lines: &[Line]) -> Paragraph {
    let mut all = Paragraph::new();
    for line in lines {
        if !all.children.is_empty() {
            all = all.add_run(Run::new().add_break(BreakType::TextWrapping));
        }
        all.children.extend(paragraph(line).children);
    }
    all
}

fn submission(findings: &Findings, date: &str) -> Vec<Paragraph> {
    let mut starts = remarks::commented(findings).into_iter().zip(1..).peekable();
    let (blocks, mut open) = (pieces::paragraphs(findings), BTreeSet::new());
    let last = blocks.last().and_then(|block| block.pieces.last()).map_or(0, |piece| piece.range.end);
    let mut paragraphs = Vec::new();
    for block in &blocks {
        let mut own = Paragraph::new();
        for piece in &block.pieces {
            // A passage may end in the white space after the last paragraph.
            let end = if piece.range.end == last { usize::MAX } else { piece.range.end };
            while let Some((found, id)) = starts.next_if(|(found, _)| found.range.start < end) {
                open.insert((found.range.end, id, found.number));
                let text = as_one(&remarks::comment(findings, found));
                own = own.add_comment_start(Comment::new(id).author("corpusd").date(date).add_paragraph(text));
            }
            own = own.add_run(styled(findings, piece, block));
            while let Some((_, id, number)) = open.first().copied().filter(|first| first.0 <= end) {
                open.pop_first();
                own = own.add_comment_end(id).add_run(badge(number).size(16));
            }
        }
        paragraphs.push(own);
    }
    paragraphs
}

fn styled(findings: &Findings, piece: &Piece, block: &pieces::Paragraph) -> Run {
    let text = printable(findings.slice(piece.range.clone()).iter().copied(), piece.disguise.is_some());
    let mut run = match piece.disguise {
        Some(FlagKind::HiddenText) => Run::new().add_text(format!("[hidden: {text}]")).italic().color(WARNING),
        Some(_) => Run::new().add_text(text).bold().color(WARNING),
        None if block.uncounted.is_some() || piece.given => Run::new().add_text(text).color(MUTED),
        None => Run::new().add_text(text),
    };
    if let Some(cell) = piece.cell.map(|cell| &findings.cells[cell]).filter(|cell| !cell.dismissed) {
        let found = &findings.matches[cell.shown_by[0]];
        run = run.shading(Shading::new().fill(FILLS[colour(found.number)])).underline(match found.passage.kind() {
            MatchKind::Verbatim => "single",
            MatchKind::Edited => "dash",
            MatchKind::Translated => "wave",
            MatchKind::Paraphrased | MatchKind::Unspecified => "dotted",
        });
    }
    if block.heading { run.bold() } else { run }
}
