//! When a cron expression is next due in its time zone.

use croner::Cron;
use jiff::Timestamp;
use jiff::tz::TimeZone;

pub struct Timetable {
    pub cron: Cron,
    pub zone: TimeZone,
}

impl Timetable {
    /// The first time after `millis`, if there is one.
    pub fn next_after(&self, millis: i64) -> Option<i64> {
        let from = Timestamp::from_second(millis.div_euclid(1000)).ok()?.to_zoned_datetime(self.zone.clone());
        Some(self.cron.find_next_occurrence(&from, false).ok()?.timestamp().as_millisecond())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn next_two(expression: &str, after: &str) -> [String; 2] {
        let zone = TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").unwrap();
        let timetable = Timetable { cron: expression.parse().unwrap(), zone };
        let first = timetable.next_after(after.parse::<Timestamp>().unwrap().as_millisecond()).unwrap();
        [first, timetable.next_after(first + 5).unwrap()].map(|at| Timestamp::from_millisecond(at).unwrap().to_string())
    }

    #[test]
    fn a_time_that_the_clocks_skip_runs_when_they_have_changed() {
        assert_eq!(next_two("30 2 * * *", "2025-03-09T00:00:00Z"), ["2025-03-09T07:00:00Z", "2025-03-10T06:30:00Z"]);
    }

    #[test]
    fn a_time_that_the_clocks_repeat_runs_once() {
        assert_eq!(next_two("30 1 * * *", "2025-11-02T00:00:00Z"), ["2025-11-02T05:30:00Z", "2025-11-03T06:30:00Z"]);
    }
}
