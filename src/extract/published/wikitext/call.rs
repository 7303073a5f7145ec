//! The arguments that a template is called with.

use crate::model::time::MONTHS;

const LONGEST_KEY: usize = 30;

/// A template's arguments.
pub struct Call<'a> {
    pub numbered: Vec<&'a str>,
    named: Vec<(&'a str, &'a str)>,
}

impl<'a> Call<'a> {
    pub fn new(arguments: impl Iterator<Item = &'a str>) -> Self {
        let is_key =
            |key: &str| key.len() <= LONGEST_KEY && key.chars().all(|c| c.is_alphanumeric() || " \n_-".contains(c));
        let mut call = Self { numbered: Vec::new(), named: Vec::new() };
        for argument in arguments {
            match argument.split_once('=').filter(|(key, _)| is_key(key)).map(|(key, value)| (key.trim(), value.trim()))
            {
                Some((key, value)) if key.parse() == Ok(call.numbered.len() + 1) => call.numbered.push(value),
                Some(named) => call.named.push(named),
                None => call.numbered.push(argument.trim()),
            }
        }
        call
    }

    /// Counted from 1, as on the wiki.
    pub fn at(&self, number: usize) -> Option<&'a str> {
        self.numbered.get(number - 1).copied().filter(|value| !value.is_empty())
    }

    pub fn named(&self, key: &str) -> Option<&'a str> {
        self.named.iter().find(|(known, value)| *known == key && !value.is_empty()).map(|(_, value)| *value)
    }

    /// A year, perhaps with a month and a day.
    pub fn date(&self) -> Option<String> {
        let month = self.at(2).map(|month| {
            month.parse().ok().and_then(|number: usize| MONTHS.get(number.checked_sub(1)?).copied()).unwrap_or(month)
        });
        let is_american =
            self.named("df").is_some_and(|order| order.eq_ignore_ascii_case("us")) || self.named("mf").is_some();
        Some(match (self.at(1)?, month, self.at(3).map(|day| day.trim_start_matches('0'))) {
            (year, Some(month), Some(day)) if is_american => format!("{month} {day}, {year}"),
            (year, Some(month), Some(day)) => format!("{day} {month} {year}"),
            (year, Some(month), None) => format!("{month} {year}"),
            (year, None, _) => year.to_owned(),
        })
    }
}
