//! Conversions to and from the API's timestamps, and the months' names.

pub use prost_types::Timestamp;

pub const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

/// The years 1 to 9999, which are all that a protobuf timestamp may hold.
const SECONDS: std::ops::RangeInclusive<i64> = -62_135_596_800..=253_402_300_799;

pub fn from_seconds(seconds: i64) -> Timestamp {
    Timestamp { seconds: seconds.clamp(*SECONDS.start(), *SECONDS.end()), nanos: 0 }
}

pub fn from_millis(millis: i64) -> Timestamp {
    Timestamp { nanos: millis.rem_euclid(1000) as i32 * 1_000_000, ..from_seconds(millis.div_euclid(1000)) }
}

pub fn to_millis(time: &Timestamp) -> i64 {
    from_seconds(time.seconds).seconds * 1000 + i64::from(time.nanos / 1_000_000)
}

pub fn now_millis() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

/// The day in UTC, such as "2024-03-01".
pub fn day(time: &Timestamp) -> String {
    jiff::Timestamp::from_second(time.seconds).map(|t| t.strftime("%Y-%m-%d").to_string()).unwrap_or_default()
}
