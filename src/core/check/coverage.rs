//! The one owner of "was it all checked?". Nothing else sets a report's `complete` or its outcome.

use super::flags;
use crate::api::{self, FlagKind, Outcome};
use crate::error::Error;
use crate::matching::text::{Analysed, CodePoints};
use crate::model::numerals::count;

/// The parts that were not checked. Readers feed it through a text's layout, and the searches through `miss`.
#[derive(Clone, Default)]
pub struct Coverage(Vec<api::Flag>);

impl Coverage {
    pub fn miss(&mut self, kind: FlagKind, explanation: String) {
        self.0.push(api::Flag { kind: kind.into(), explanation, spans: Vec::new() });
    }

    /// `open` is the number of words in which a match could count, and `fewest` the shortest match.
    pub(super) fn miss_in_text(&mut self, text: &Analysed, points: &CodePoints, open: usize, fewest: usize) {
        self.0.splice(..0, flags::unread(text, points));
        if open < fewest && self.0.is_empty() {
            let explanation = "Nothing could be checked: the whole text lies where matches are set aside, such as \
                               references or a template.";
            self.miss(FlagKind::NothingCounted, explanation.to_owned());
        }
    }

    /// An archive is checked only as far as each of its members is.
    pub(super) fn of_members(members: &[api::Report]) -> Self {
        let partly = members.iter().filter(|member| !member.complete).map(|member| &member.name);
        let (mut unchecked, mut coverage) = (partly.peekable(), Self::default());
        if let Some(first) = unchecked.peek().copied() {
            let all = count(members.len(), "member");
            let explanation =
                format!("{} of {all} could not be checked in full, the first being {first}.", unchecked.count());
            coverage.miss(FlagKind::PagesNotChecked, explanation);
        }
        coverage
    }

    /// Gives a report its outcome, and a flag for each part that was not checked.
    pub(super) fn close(self, mut report: api::Report, matches: bool) -> api::Report {
        report.complete = self.0.is_empty() && report.error.is_none();
        report.set_outcome(match (matches, report.complete) {
            (true, _) => Outcome::Matches,
            (false, true) => Outcome::NoMatches,
            (false, false) => Outcome::Incomplete,
        });
        report.flags.extend(self.0);
        report
    }
}

/// The report of an input that could not be checked.
pub fn failed(name: &str, error: Error) -> api::Report {
    Coverage::default()
        .close(api::Report { name: name.to_owned(), error: Some(error.into()), ..Default::default() }, false)
}
