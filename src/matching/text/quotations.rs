//! Finds the quoted parts of a text.

use super::chars::byte_set;
use super::sentences::Sentence;
use super::visible::Visible;
use crate::model::{ByteSpan, Extracted, RegionKind};

/// Block quotations and text between visible quotation marks, in order and without overlaps.
/// A quotation without its closing mark ends with its paragraph.
pub fn quotations(extracted: &Extracted, sentences: &[Sentence]) -> Vec<ByteSpan> {
    let visible = Visible::of(extracted);
    let body = visible.body();
    let blocks = extracted.layout.regions.iter().filter(|region| region.kind == RegionKind::Quotation);
    let mut found: Vec<ByteSpan> = blocks.map(|region| region.span).collect();
    // The paragraphs of one block quotation are one quotation, which one citation covers.
    found.dedup_by(|next, kept| {
        let is_next = ByteSpan { start: kept.end, end: next.start }.of(&body).trim_start().is_empty();
        kept.end = if is_next { kept.end.max(next.end) } else { kept.end };
        is_next
    });
    let mut unclosed = None;
    for paragraph in sentences.chunk_by(|_, next| !next.starts_paragraph) {
        let span = ByteSpan { start: paragraph[0].span.start, end: paragraph[paragraph.len() - 1].span.end };
        // A paragraph that is indented after a colon is a block quotation in plain text.
        let before = body.get(..span.start as usize).unwrap_or_default();
        if (before.ends_with("\n    ") || before.ends_with("\n\t")) && before.trim_end().ends_with(':') {
            found.push(span);
        }
        in_paragraph(span.of(&body), span.start as usize, &mut unclosed, &mut found);
    }
    ByteSpan::merged(found)
}

/// A quotation that a PDF or a poem has cut into paragraphs closes within this many bytes.
const LONGEST_RUN_ON: usize = 600;
/// The bytes that quotation marks start with.
const FIRST_BYTES: [bool; 256] = byte_set(b"\"'`\xc2\xe2\xe3\xef");

/// A quotation mark, with what its neighbours say of it. One that is neither may be both, as in `says," The`.
#[derive(Clone, Copy)]
struct Mark {
    start: usize,
    end: usize,
    opens: bool,
    closes: bool,
    /// It may be the apostrophe of a plural, as in "the pilots' boats".
    may_be_apostrophe: bool,
}

/// `unclosed` is where a quotation of an earlier paragraph began, if no double mark has come since.
fn in_paragraph(text: &str, offset: usize, unclosed: &mut Option<usize>, found: &mut Vec<ByteSpan>) {
    let (mut doubles, mut singles) = (Vec::new(), Vec::new());
    for (at, _) in text.bytes().enumerate().filter(|&(_, byte)| FIRST_BYTES[usize::from(byte)]) {
        let (previous, c) = (text[..at].chars().next_back().unwrap_or(' '), text[at..].chars().next().unwrap_or(' '));
        let end = at + c.len_utf8();
        let next = text[end..].chars().next().unwrap_or(' ');
        let after_word = matches!(c, '’' | '」') || previous.is_alphanumeric() || previous == '.';
        let before_nothing = next.is_whitespace() || ".,;)".contains(next) || next == '(' && !previous.is_whitespace();
        let opens = matches!(c, '«' | '„' | '「') || !(after_word || before_nothing);
        let closes = !next.is_alphanumeric() && !previous.is_whitespace();
        let may_be_apostrophe =
            previous == 's' && text[end..].strip_prefix(' ').is_some_and(|rest| rest.starts_with(char::is_alphabetic));
        let mark = Mark { start: offset + at, end: offset + end, opens, closes, may_be_apostrophe };
        match c {
            // After a number it stands for inches.
            '"' | '”' if previous.is_ascii_digit() && doubles.len() % 2 == 0 && unclosed.is_none() => {}
            '"' | '“' | '”' | '„' | '«' | '»' | '「' | '」' | '＂' => doubles.push(mark),
            '\'' | '‘' | '’' | '`' if opens && !next.is_ascii_digit() || closes => singles.push(mark),
            _ => {}
        }
    }
    let mut open = None;
    for (index, mark) in doubles.iter().enumerate() {
        let is_paired = doubles.get(index + 1).is_some_and(|next| !next.opens);
        let earlier = unclosed.take();
        match open {
            // A clear opening mark inside a quotation starts an inner one, or repeats one that was left open.
            Some(_) if mark.opens && text[..mark.start - offset].ends_with(char::is_whitespace) && is_paired => {}
            Some(start) => {
                found.push(ByteSpan::new(start, mark.end));
                open = None;
            }
            None if mark.opens || is_paired => open = Some(mark.start),
            None => {
                let is_near = |start: &usize| {
                    mark.end - start < LONGEST_RUN_ON || !text[mark.end - offset..].contains(char::is_alphanumeric)
                };
                found.extend(earlier.filter(is_near).map(|start| ByteSpan::new(start, mark.end)));
            }
        }
    }
    found.extend(open.map(|start| ByteSpan::new(start, offset + text.len())));
    *unclosed = open.or(*unclosed);

    // A single mark is also an apostrophe, so it quotes nothing unless it is closed.
    let mut open = None;
    for (index, mark) in singles.iter().enumerate() {
        let closes_later = singles.get(index + 1).is_some_and(|next| next.closes && !next.opens);
        match open {
            Some(_) if mark.may_be_apostrophe && closes_later => {}
            Some(start) if mark.closes => {
                found.push(ByteSpan::new(start, mark.end));
                open = None;
            }
            _ if mark.opens => open = Some(mark.start),
            _ => {}
        }
    }
}
