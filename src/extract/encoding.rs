//! Turns bytes into text, whatever the usual encoding.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::refusal;
use crate::error::Result;

/// How much of a file is looked at to tell text from binary data, and UTF-16 from both.
const SAMPLE_BYTES: usize = 8192;
/// Markup shows itself within this many bytes.
const PREVIEW_BYTES: usize = 2048;
/// Text holds a stray control character now and then; compressed data holds one byte in ten.
const BYTES_PER_CONTROL: usize = 20;
/// Guessing a legacy encoding is slow, and this much settles it.
const GUESS_BYTES: usize = 1 << 16;

/// The text of a file, without its byte-order mark and otherwise unchanged.
pub fn decode(bytes: &[u8]) -> Result<String> {
    decode_with(bytes, None)
}

/// As [`decode`], where the file or its server names an encoding. Bytes that are valid UTF-8 overrule it.
pub(super) fn decode_with(bytes: &[u8], declared: Option<&'static Encoding>) -> Result<String> {
    if let Some(text) = utf32(bytes) {
        return Ok(text);
    }
    if let Some((encoding, mark)) = Encoding::for_bom(bytes) {
        let body = &bytes[mark..];
        // Some programs put a UTF-8 mark before text in another encoding.
        if encoding != UTF_8 || is_mostly_utf8(body) {
            return Ok(encoding.decode_without_bom_handling(body).0.into_owned());
        }
        return Ok(guess(body).decode_without_bom_handling(body).0.into_owned());
    }
    let encoding = match unmarked_utf16(bytes) {
        Some(encoding) => encoding,
        None if is_binary(bytes) => return Err(refusal::unsupported("a binary file")),
        None if is_mostly_utf8(bytes) => UTF_8,
        None => declared.filter(|named| named.output_encoding() != UTF_8).unwrap_or_else(|| guess(bytes)),
    };
    Ok(encoding.decode_without_bom_handling(bytes).0.into_owned())
}

/// The start of a file as text, good for reading ASCII markup; nothing if the file is binary.
pub(super) fn preview(bytes: &[u8]) -> Option<String> {
    let head = sample(bytes);
    if Encoding::for_bom(head).is_some() || head.contains(&0) {
        return decode(head).ok();
    }
    (!is_binary(head)).then(|| String::from_utf8_lossy(&head[..head.len().min(PREVIEW_BYTES)]).into_owned())
}

/// The encoding of a Windows code page.
pub(super) fn code_page(number: i32) -> Option<&'static Encoding> {
    let label = match number {
        866 => "ibm866".to_owned(),
        932 => "shift_jis".to_owned(),
        936 => "gbk".to_owned(),
        949 => "euc-kr".to_owned(),
        950 => "big5".to_owned(),
        10000 => "macintosh".to_owned(),
        65001 => "utf-8".to_owned(),
        _ => format!("windows-{number}"),
    };
    Encoding::for_label(label.as_bytes())
}

/// The encoding named by the first `charset=` in a header or in markup.
pub(super) fn charset(text: &str) -> Option<&'static Encoding> {
    let lower = text.to_ascii_lowercase();
    let value = lower.split_once("charset=")?.1.trim_start_matches(['"', '\'', ' ']);
    let label = value.split(|c: char| !c.is_ascii_alphanumeric() && !"-_".contains(c)).next()?;
    Encoding::for_label_no_replacement(label.as_bytes())
}

/// The bytes of a file that a text holds in Base64, on any number of lines.
pub(super) fn from_base64(text: &str) -> Option<Vec<u8>> {
    STANDARD.decode(text.split_whitespace().collect::<String>()).ok()
}

fn sample(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.len().min(SAMPLE_BYTES)]
}

fn is_control(byte: u8) -> bool {
    byte < 0x20 && !matches!(byte, b'\t'..=b'\r' | 0x1a | 0x1b)
}

fn is_binary(bytes: &[u8]) -> bool {
    // Padding with NUL at the end is common in text that came from fixed-size records.
    let end = bytes.iter().rposition(|&byte| byte != 0).map_or(bytes.len(), |last| last + 1);
    let sample = sample(&bytes[..end]);
    // Text that lost its high bytes is full of control characters, yet valid. Binary data is not, or is full of NUL.
    is_common(sample, is_control) && (is_common(sample, |byte| byte == 0) || !is_mostly_utf8(sample))
}

fn is_common(sample: &[u8], is_kind: impl Fn(u8) -> bool) -> bool {
    // Sums that fit a byte compile to vector instructions.
    let count = |chunk: &[u8]| usize::from(chunk.iter().map(|&byte| u8::from(is_kind(byte))).sum::<u8>());
    sample.chunks(128).map(count).sum::<usize>() > 1 + sample.len() / BYTES_PER_CONTROL
}

/// True for UTF-8, also with a few damaged bytes: legacy text hardly ever forms a valid sequence by chance.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    if str::from_utf8(bytes).is_ok() {
        return true;
    }
    let (mut good, mut bad) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        good += chunk.valid().bytes().filter(|&byte| byte >= 0xc2).count();
        bad += usize::from(!chunk.invalid().is_empty());
    }
    good > 2 * bad
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    let first = Encoding::ascii_valid_up_to(bytes).saturating_sub(16);
    let end = bytes.len().min(first + GUESS_BYTES);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[first..end], end == bytes.len());
    detector.guess(None, Utf8Detection::Deny)
}

/// UTF-16 without a mark has a script's number, below the printable range, in every other byte.
fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let sample = sample(bytes);
    if !sample.contains(&0) {
        return None;
    }
    let (units, _) = sample.as_chunks::<2>();
    let fits = |high: usize| {
        let plain = |unit: &&[u8; 2]| match unit[high] {
            0 => !is_control(unit[1 - high]),
            script => script < 9 || script == 0x20,
        };
        units.len() >= 2 && units.iter().filter(plain).count() * 20 >= units.len() * 19
    };
    let zeros = |high: usize| units.iter().filter(|unit| unit[high] == 0).count();
    let (high, encoding) = if zeros(1) >= zeros(0) { (1, UTF_16LE) } else { (0, UTF_16BE) };
    fits(high).then_some(encoding)
}

fn utf32(bytes: &[u8]) -> Option<String> {
    let (mark, body) = bytes.split_first_chunk::<4>()?;
    let unit: fn([u8; 4]) -> u32 = match mark {
        [0xff, 0xfe, 0, 0] => u32::from_le_bytes,
        [0, 0, 0xfe, 0xff] => u32::from_be_bytes,
        _ => return None,
    };
    let (units, _) = body.as_chunks::<4>();
    Some(units.iter().map(|&bytes| char::from_u32(unit(bytes)).unwrap_or(char::REPLACEMENT_CHARACTER)).collect())
}
