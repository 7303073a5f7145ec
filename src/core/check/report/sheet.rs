//! CSV that is safe to open in a spreadsheet, and the summary of a batch with a row for each report.

use std::borrow::Cow;

use super::findings::Findings;
use super::wording;
use crate::api;
use crate::model::numerals::count;

const COLUMNS: [&str; 22] = [
    "name",
    "order",
    "author",
    "outcome",
    "complete",
    "similarity",
    "similarity_unattributed",
    "counted_words",
    "matched_words",
    "verbatim_words",
    "edited_words",
    "paraphrased_words",
    "sources",
    "top_source",
    "top_source_order",
    "top_source_share",
    "flags",
    "error",
    "verdict",
    "reviewed_similarity",
    "note",
    "translated_words",
];

pub fn write<'a>(rows: impl Iterator<Item = (Cow<'a, api::Report>, Option<api::Review>)>) -> String {
    csv_table(&COLUMNS, rows.map(|(report, review)| row(&report, review.as_ref())))
}

/// A whole CSV file, in which no spreadsheet finds a formula.
pub fn csv_table(header: &[&str], rows: impl Iterator<Item = impl AsRef<[String]>>) -> String {
    // Some spreadsheets split on semicolons. Calling that the comment mark makes the crate quote a cell with one.
    let mut format = csv::WriterBuilder::new();
    format.terminator(csv::Terminator::CRLF).comment(Some(b';')).flexible(true);
    // Without a byte-order mark, Excel reads the file in the local code page.
    let mut sheet = format.from_writer(Vec::from("\u{feff}"));
    // Writing to memory cannot fail.
    let _ = sheet.write_record(header);
    rows.for_each(|row| drop(sheet.write_record(row.as_ref().iter().map(|value| cell(value)))));
    String::from_utf8(sheet.into_inner().unwrap_or_default()).unwrap_or_default()
}

/// Users' text as one line that can neither steer a terminal, nor reorder its row, nor be taken for a formula.
fn cell(value: &str) -> String {
    let steers = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    let plain = value.replace("\r\n", " ").replace(steers, " ");
    let formula = plain.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if formula { format!("'{plain}") } else { plain }
}

fn row(report: &api::Report, review: Option<&api::Review>) -> [String; COLUMNS.len()] {
    // An empty cell, unlike a zero, cannot be taken for a clean result.
    let scored = |value: String| if wording::has_score(report) { value } else { String::new() };
    let share = |value: f64| scored(format!("{value:.4}"));
    let findings = Findings::of(report, review);
    let figures = &findings.figures;
    let (words, split) = (figures.words, figures.breakdown);
    let basis = report.basis.as_ref();
    let top = (1..).zip(&findings.groups).find(|(number, _)| figures.by_group[number - 1] > 0);
    let top_document = top.map(|(_, group)| group.primary.lead.document.as_ref());
    let outcome = match report.outcome() {
        _ if report.error.is_some() => "not checked",
        api::Outcome::Matches => "matches",
        api::Outcome::NoMatches => "no matches",
        api::Outcome::Incomplete | api::Outcome::Unspecified => "incomplete",
    };
    let flags = report.flags.iter().map(|flag| wording::flag(flag.kind()).to_owned());
    let flags = flags.chain((!report.leads.is_empty()).then(|| count(report.leads.len(), "lead")));
    let counting =
        wording::dismissals(&findings).into_iter().chain(wording::switches(report)).chain(wording::languages(report));
    [
        report.name.clone(),
        basis.map(|basis| basis.order_id.clone()).unwrap_or_default(),
        basis.map(|basis| basis.author_id.clone()).unwrap_or_default(),
        outcome.to_owned(),
        report.complete.to_string(),
        share(figures.similarity),
        share(figures.similarity_unattributed),
        words.counted.to_string(),
        scored(words.matched.to_string()),
        scored(split.verbatim.to_string()),
        scored(split.edited.to_string()),
        scored(split.paraphrased.to_string()),
        scored(figures.sources().to_string()),
        top_document.map(wording::document_name).unwrap_or_default().to_owned(),
        wording::parties(top_document.flatten()).0.to_owned(),
        top.map(|(number, _)| share(figures.share_of(number))).unwrap_or_default(),
        flags.chain(wording::unread_pages(report)).chain(counting).collect::<Vec<_>>().join("; "),
        report.error.as_ref().map(|error| error.message.clone()).unwrap_or_default(),
        review.map(|review| wording::verdict(review.verdict()).to_owned()).unwrap_or_default(),
        review.map(|review| share(review.similarity)).unwrap_or_default(),
        review.map(|review| review.note.clone()).unwrap_or_default(),
        scored(split.translated.to_string()),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_comes_back_as_one_cell_with_no_formula_and_no_control_character() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..500 {
            let name: String = (0..random.usize(..6))
                .map(|_| random.choice("=+-@ \t\r\n,;\"é\0\x1b\u{85}\u{202e}".chars().collect::<Vec<_>>()).unwrap())
                .collect();
            let sheet = crate::check::report::csv(
                &[api::Report { name: name.clone(), ..Default::default() }],
                &Default::default(),
            );
            let rows: Vec<_> = csv::Reader::from_reader(sheet.as_bytes()).records().map(Result::unwrap).collect();
            assert_eq!(rows.len(), 1);
            let printable = |text: &str| text.replace(|c: char| !c.is_ascii_graphic() && c != 'é', "");
            assert_eq!(printable(rows[0][0].trim_start_matches('\'')), printable(&name));
            assert!(rows[0][0].chars().all(|c| c.is_ascii_graphic() || " é".contains(c)), "{name:?}");
            assert!(!rows[0][0].trim_start().starts_with(['=', '+', '-', '@']), "{name:?}");
        }
    }
}
