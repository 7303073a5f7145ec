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

/// The bytes that quotation marks start with.
const FIRST_BYTES: [bool; 256] = byte_set(b"\"'`\xc2\xe2\xe3\xef");

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    Double,
    /// Also an apostrophe, so it quotes nothing unless it is closed.
    Single,
}

/// `unclosed` is where a quotation of an earlier paragraph began, if no double mark has come since.
fn in_paragraph(text: &str, offset: usize, unclosed: &mut Option<usize>, found: &mut Vec<ByteSpan>) {
    let (mut double, mut single) = (None, None);
    for (at, _) in text.bytes().enumerate().filter(|&(_, byte)| FIRST_BYTES[usize::from(byte)]) {
        let (previous, c) = (text[..at].chars().next_back().unwrap_or(' '), text[at..].chars().next().unwrap_or(' '));
        let mark = match c {
            '"' | '“' | '”' | '„' | '«' | '»' | '「' | '」' | '＂' => Mark::Double,
            '\'' | '‘' | '’' | '`' => Mark::Single,
            _ => continue,
        };
        let end = at + c.len_utf8();
        let next = text[end..].chars().next().unwrap_or(' ');
        let after_word = matches!(c, '’' | '」') || previous.is_alphanumeric() || previous == '.';
        let short_year = mark == Mark::Single && next.is_ascii_digit();
        let before_nothing = next.is_whitespace() || ".,;)".contains(next);
        let opens = matches!(c, '«' | '„' | '「') || !(after_word || short_year || before_nothing);
        if let Some(start) = unclosed
            .take_if(|_| mark == Mark::Double)
            .filter(|_| !opens && !text[end..].contains(char::is_alphanumeric))
        {
            found.push(ByteSpan::new(start, offset + end));
        }
        let open = if mark == Mark::Double { &mut double } else { &mut single };
        match *open {
            Some(start) if mark == Mark::Double || (!next.is_alphanumeric() && !previous.is_whitespace()) => {
                found.push(ByteSpan::new(offset + start, offset + end));
                *open = None;
            }
            _ if opens => *open = Some(at),
            _ => {}
        }
    }
    found.extend(double.map(|start| ByteSpan::new(offset + start, offset + text.len())));
    *unclosed = double.map(|start| offset + start).or(*unclosed);
}
