//! The readers of word processors' and presentation programs' files.
//!
//! Each gives the body with its text boxes, then the notes, then the page headers and footers.
//! Comments and tracked deletions are not text.

pub mod doc;
pub mod docx;
pub mod odt;
mod package;
pub mod pptx;
pub mod rtf;
mod xml;

/// An ISO 8601 time as Unix seconds. One without a zone is taken as UTC.
pub fn parse_time(text: &str) -> Option<i64> {
    let unzoned = || jiff::tz::Offset::UTC.to_timestamp(text.trim().parse().ok()?).ok();
    let time = text.trim().parse::<jiff::Timestamp>().ok().or_else(unzoned)?;
    // Programs write the year 0, 1601 or 1970 for "never".
    Some(time.as_second()).filter(|seconds| *seconds > 86_400)
}
