//! Turns bytes into text, whatever the usual encoding.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

use super::refusal;
use crate::error::Result;

/// A file shows within this many bytes whether it is text, and which markup it has.
const PREVIEW_BYTES: usize = 4096;
/// Text holds a stray control character now and then; compressed data holds one in ten.
const CHARS_PER_CONTROL: usize = 20;
/// Guessing a legacy encoding is slow, and this much settles it.
const GUESS_BYTES: usize = 1 << 16;

/// The text of a file, without its byte-order mark and otherwise unchanged.
pub fn decode(bytes: &[u8]) -> Result<String> {
    decode_with(bytes, None)
}

/// As [`decode`], where the file or its server names an encoding. A mark, or valid UTF-8, overrules it.
pub(super) fn decode_with(bytes: &[u8], declared: Option<&'static Encoding>) -> Result<String> {
    preview(bytes).ok_or_else(refusal::binary)?;
    let encoding = match str::from_utf8(bytes) {
        Ok(_) => UTF_8,
        Err(_) => declared.filter(|named| named.output_encoding() != UTF_8).unwrap_or_else(|| guess(bytes)),
    };
    Ok(encoding.decode(bytes).0.into_owned())
}

/// The start of a file as text, good for reading ASCII markup; nothing if the file is binary.
pub(super) fn preview(bytes: &[u8]) -> Option<String> {
    let (head, _, is_malformed) = UTF_8.decode(&bytes[..bytes.len().min(PREVIEW_BYTES)]);
    // Text that lost its high bytes is full of control characters, yet valid, and has no NUL but as padding.
    let is_odd = |c: &char| *c == '\0' || is_malformed && c.is_control() && !c.is_whitespace();
    let odd = head.trim_end_matches('\0').chars().filter(is_odd).count();
    (odd <= 1 + head.chars().count() / CHARS_PER_CONTROL).then(|| head.into_owned())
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

/// The picture that a `data:` address holds.
pub(super) fn inline_picture(address: &str) -> Option<Vec<u8>> {
    match address.strip_prefix("data:image/")?.split_once(',')? {
        (kind, data) if kind.ends_with(";base64") => from_base64(data),
        (_, data) => Some(unescaped(data).into_bytes()),
    }
}

/// A link without its percent escapes.
pub(super) fn unescaped(link: &str) -> String {
    let query = link.replace('+', "%2B").replace('&', "%26").replace('=', "%3D");
    url::form_urlencoded::parse(query.as_bytes()).map(|(name, _)| name).collect()
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    let first = Encoding::ascii_valid_up_to(bytes).saturating_sub(16);
    let end = bytes.len().min(first + GUESS_BYTES);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[first..end], end == bytes.len());
    detector.guess(None, Utf8Detection::Deny)
}
