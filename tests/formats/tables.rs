//! A copied table counts, and what every table has does not.

use corpusd::api::{Outcome, Report};

use super::samples::{GLACIER, HARBOUR, docx, paragraph, relations};
use crate::support::{Scratch, zip};

type Rows = Vec<Vec<String>>;

fn rows(written: &str) -> Rows {
    written.lines().map(|row| row.split('|').map(|cell| cell.trim().to_owned()).collect()).collect()
}

/// The same headings over numbers that the seed decides.
fn results(seed: u64, write: fn(f64) -> String) -> Rows {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut table =
        rows("Site|Mean depth|Mean flow|Silt load\nNorth quay\nSouth quay\nOld basin\nRiver mouth\nOuter bar");
    table[1..].iter_mut().for_each(|row| row.extend([0; 3].map(|_| write(f64::from(rng.u32(10_000..99_999)) / 10.0))));
    table
}

fn plainly(number: f64) -> String {
    number.to_string()
}

fn document(prose: &str, table: &Rows) -> Vec<u8> {
    let row =
        |row: &Vec<String>| String::from_iter(row.iter().map(|cell| format!("<w:tc>{}</w:tc>", paragraph("", cell))));
    let table = String::from_iter(table.iter().map(|cells| format!("<w:tr>{}</w:tr>", row(cells))));
    docx(&format!("{}<w:tbl>{table}</w:tbl>", paragraph("", prose)), &[])
}

fn workbook(table: &Rows) -> Vec<u8> {
    let row = |row: &Vec<String>| String::from_iter(row.iter().map(|cell| format!("<c><v>{cell}</v></c>")));
    let sheet = String::from_iter(table.iter().map(|cells| format!("<row>{}</row>", row(cells))));
    zip(&[
        ("xl/workbook.xml", br#"<sheets><sheet sheetId="1" r:id="s.xml"/></sheets>"#),
        ("xl/_rels/workbook.xml.rels", relations([("worksheet", "s.xml")]).as_bytes()),
        ("xl/s.xml", sheet.as_bytes()),
    ])
}

fn check(submission: &[u8], source: &[u8]) -> Report {
    let scratch = Scratch::new();
    scratch.write("archive/1/source", source);
    scratch.write("submission", submission);
    scratch.ok(&["ingest", "archive"]);
    scratch.check(&["submission"])
}

#[test]
fn a_copied_table_counts_however_its_numbers_and_rows_are_set() {
    let (original, mut reordered) = (results(1, plainly), results(1, plainly));
    reordered[1..].reverse();
    let restyled = results(1, |number| format!("{},{:06.2}", (number / 1000.0).floor(), number % 1000.0));
    for (table, source) in [
        (&original, document(GLACIER, &original)),
        (&reordered, document(GLACIER, &original)),
        (&restyled, workbook(&original)),
    ] {
        let report = check(&document(HARBOUR, table), &source);
        assert!(report.words.unwrap().matched >= 30, "{table:?}: {:?}", report.words);
    }
}

#[test]
fn an_identical_workbook_is_a_match_and_another_is_clean() {
    let book = workbook(&results(1, plainly));
    assert_eq!(check(&book, &book).similarity, 1.0);
    let other = check(&workbook(&results(2, plainly)), &book);
    assert_eq!((other.outcome(), other.flags), (Outcome::NoMatches, vec![]));
}

#[test]
fn headings_scales_and_series_do_not_count() {
    let scale = "Strongly disagree|Disagree|Neutral|Agree|Strongly agree";
    let series = String::from_iter((0..12).map(|step| format!("{}|{}|Week {step}\n", 2005 + step, 125 * step)));
    for table in [
        format!("Item|{scale}\nPay|1|2|3|4|5\nHours|1|2|3|4|5\nSafety|1|2|3|4|5\nTraining|{scale}"),
        format!("Year|Dose|Stage\n{series}"),
        "Nursing diagnosis|Expected outcome|Planned intervention|Scientific rationale|Evaluation of care".to_owned(),
    ] {
        let report = check(&document(HARBOUR, &rows(&table)), &document(GLACIER, &rows(&table)));
        assert_eq!(report.outcome(), Outcome::NoMatches, "{table}");
    }
}

#[test]
fn two_surveys_on_one_scale_do_not_match_by_chance() {
    let survey = |seed| {
        let mut rng = fastrand::Rng::with_seed(seed);
        workbook(&Vec::from_iter((0..300).map(|_| Vec::from_iter((0..10).map(|_| rng.u8(1..=5).to_string())))))
    };
    assert_eq!(check(&survey(1), &survey(2)).outcome(), Outcome::NoMatches);
}
