//! The days that a form's date fields name. They are in UTC.

use jiff::civil::Date;
use jiff::tz::Offset;

use crate::model::time::{self, Timestamp};

pub fn today() -> Date {
    Offset::UTC.to_datetime(jiff::Timestamp::now()).date()
}

pub fn start(day: Date) -> Option<Timestamp> {
    Offset::UTC.to_timestamp(day.at(0, 0, 0, 0)).ok().map(|moment| time::from_seconds(moment.as_second()))
}

/// The first moment after it.
pub fn end(day: Date) -> Option<Timestamp> {
    start(day.tomorrow().ok()?)
}
