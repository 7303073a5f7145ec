//! Turns the dates that files state into Unix seconds. One without a zone is taken as UTC.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

/// Programs write the year 0, 1601 or 1970 for "never".
const NEVER: i64 = 86_400;

/// Reads an ISO 8601 time.
pub fn parse(text: &str) -> Option<i64> {
    let unzoned = || Offset::UTC.to_timestamp(text.trim().parse().ok()?).ok();
    let time = text.trim().parse::<Timestamp>().ok().or_else(unzoned)?;
    Some(time.as_second()).filter(|seconds| *seconds > NEVER)
}

/// `rest` is the month, day, hour, minute and second.
pub fn from_parts(year: u16, rest: [u8; 5]) -> Option<i64> {
    let [month, day, hour, minute, second] = rest.map(|part| part as i8);
    let civil = DateTime::new(year as i16, month, day, hour, minute, second, 0).ok()?;
    Some(Offset::UTC.to_timestamp(civil).ok()?.as_second())
}
