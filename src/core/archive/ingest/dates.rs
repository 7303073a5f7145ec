//! Dates as people and spreadsheets write them. A date without a zone is taken as UTC.

use std::sync::LazyLock;

use jiff::Timestamp;
use regex::Regex;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
/// A spreadsheet counts days from the end of 1899; this is its number for 1970-01-01.
const SERIAL_EPOCH: f64 = 25_569.0;
/// From 1954 to 2119. Other numbers are more likely years or ids than days.
const SERIALS: std::ops::Range<f64> = 20_000.0..80_000.0;

static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?:t|,?\s+(?:at\s+)?)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?\s*([ap])?(?:\.?m\.?)?\s*(?:z|utc|gmt)?\s*(?:([+-])(\d\d):?(\d\d)?)?$";
    Regex::new(pattern).expect("the pattern is valid")
});

/// Which of two small numbers is the day.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Convention {
    DayFirst,
    MonthFirst,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unclear {
    /// It could be day first or month first.
    Ambiguous,
    NotADate,
}

/// The convention that a date proves, as 25/12/2024 does.
pub(super) fn convention(text: &str) -> Option<Convention> {
    match (parse(text, Some(Convention::DayFirst)), parse(text, Some(Convention::MonthFirst))) {
        (Ok(_), Err(_)) => Some(Convention::DayFirst),
        (Err(_), Ok(_)) => Some(Convention::MonthFirst),
        _ => None,
    }
}

/// Unix milliseconds.
pub(super) fn parse(text: &str, convention: Option<Convention>) -> Result<i64, Unclear> {
    let text = text.trim().to_lowercase();
    if let Some(serial) = text.replace(',', ".").parse().ok().filter(|serial: &f64| SERIALS.contains(serial)) {
        return Ok(((serial - SERIAL_EPOCH) * 86_400.0).round() as i64 * 1000);
    }
    let (day, seconds) = split_clock(&text).ok_or(Unclear::NotADate)?;
    let words = day.split(|c: char| !c.is_alphanumeric()).filter(|word| !matches!(*word, "" | "of"));
    let words: Vec<&str> = words.filter(|word| named(&WEEKDAYS, word).is_none()).collect();
    let at = |year, month: Option<u32>, day| midnight(year, month?, day).map(|midnight| midnight + seconds * 1000);
    let number = |word: &str| word.parse().ok();
    let found = match words[..] {
        [digits] if digits.len() == 8 && digits.is_ascii() => at(&digits[..4], number(&digits[4..6]), &digits[6..]),
        [year, month, day] if year.len() == 4 && number(year).is_some() => {
            at(year, number(month).or(named(&MONTHS, month)), day)
        }
        [month, day, year] if named(&MONTHS, month).is_some() => at(year, named(&MONTHS, month), day),
        [day, month, year] if named(&MONTHS, month).is_some() => at(year, named(&MONTHS, month), day),
        [first, second, year] => {
            let (day_first, month_first) = (at(year, number(second), first), at(year, number(first), second));
            // Wherever dates are written with dots, the day comes first.
            match convention.or(day.contains('.').then_some(Convention::DayFirst)) {
                Some(Convention::DayFirst) => day_first,
                Some(Convention::MonthFirst) => month_first,
                None if day_first.zip(month_first).is_some_and(|(a, b)| a != b) => return Err(Unclear::Ambiguous),
                None => day_first.or(month_first),
            }
        }
        _ => None,
    };
    found.ok_or(Unclear::NotADate)
}

/// The date's own text, and the seconds from its midnight in UTC.
fn split_clock(text: &str) -> Option<(&str, i64)> {
    let Some(clock) = CLOCK.captures(text) else { return Some((text, 0)) };
    let text_of = |group| clock.get(group).map_or("", |found| found.as_str());
    let number = |group| text_of(group).parse::<i64>().unwrap_or(0);
    let hour = match (text_of(4), number(1)) {
        ("", hour @ 0..=23) => hour,
        ("a", hour @ 1..=12) => hour % 12,
        ("p", hour @ 1..=12) => hour % 12 + 12,
        _ => return None,
    };
    let offset = (number(6) * 3600 + number(7) * 60) * if text_of(5) == "-" { -1 } else { 1 };
    let day = &text[..clock.get(0)?.start()];
    (number(2) < 60 && number(3) <= 60).then_some((day, hour * 3600 + number(2) * 60 + number(3) - offset))
}

/// The place, from 1, of the name that `word` spells or abbreviates.
fn named(names: &[&str], word: &str) -> Option<u32> {
    (1..).zip(names).find(|(_, name)| word.len() >= 3 && name.starts_with(word)).map(|(place, _)| place)
}

fn midnight(year: &str, month: u32, day: &str) -> Option<i64> {
    let day: u32 = ["st", "nd", "rd", "th"].iter().find_map(|end| day.strip_suffix(end)).unwrap_or(day).parse().ok()?;
    let year = match (year.len(), year.parse::<u32>().ok()?) {
        (2, year @ ..70) => 2000 + year,
        (2, year) => 1900 + year,
        (4, year) => year,
        _ => return None,
    };
    Some(format!("{year:04}-{month:02}-{day:02}T00:00:00Z").parse::<Timestamp>().ok()?.as_millisecond())
}

#[cfg(test)]
mod tests {
    use super::*;

    const MARCH_21: i64 = 1_710_979_200_000;

    #[test]
    fn spellings_of_one_day_agree() {
        for text in [
            "2024-03-21",
            "2024/3/21",
            "20240321",
            "21.03.2024",
            "21/03/24",
            "3/21/2024",
            "21-Mar-24",
            "21 March 2024",
            "Mar 21, 2024",
            "Thursday, March 21st, 2024",
            "45372",
            "2024-03-21T00:00:00Z",
            "3/21/2024 12:00:00 AM",
            "2024-03-21 02:00:00.000+02:00",
            " 21. 3. 2024 0:00 ",
        ] {
            assert_eq!(parse(text, None), Ok(MARCH_21), "{text}");
        }
        assert_eq!(parse("45372,75", None), parse("21 Mar 2024 6:00 pm", None));
    }

    #[test]
    fn nothing_is_guessed() {
        assert_eq!(parse("03/04/2024", None), Err(Unclear::Ambiguous));
        assert_eq!(parse("03/04/2024", convention("25/12/2024")), parse("2024-04-03", None));
        assert_eq!(parse("03/04/2024", convention("12/25/2024")), parse("2024-03-04", None));
        for text in ["", "2024", "2024-02-30", "13/13/2024", "soon", "2024-03-21 25:00", "########", "éééé", "nan"]
        {
            assert_eq!(parse(text, None), Err(Unclear::NotADate), "{text}");
        }
    }
}
