//! What every student of a course puts before an essay, and lists whose lines wrap.

use corpusd::api::RegionKind;

use super::samples::{HARBOUR, ORCHARD, line_at, pdf, set};
use super::{extract, labelled};

#[test]
fn declarations_and_standard_lists_are_labelled_and_the_essay_is_not() {
    for (kind, front) in [
        (
            RegionKind::CoverPage,
            "I declare that this essay is my own work and has not been submitted for any other degree.",
        ),
        (
            RegionKind::Contents,
            "Abbreviations\n\nEU\tEuropean Union\n\nNHS\tNational Health Service\n\nUN\tUnited Nations",
        ),
        (RegionKind::Contents, "Contents\n\nIntroduction\n\nLiterature Review\n\nMethods\n\nConclusion"),
        (RegionKind::References, "Table of Cases\n\nMarsh v Tolland [1987] AC 412\n\nQuill v Rowe [2001] 2 WLR 77"),
    ] {
        assert_eq!(labelled(&extract("a.txt", format!("{front}\n\n{HARBOUR}\n\n{ORCHARD}")), kind), [front]);
    }
}

#[test]
fn a_wrapped_entry_is_one_work_and_its_annotation_is_prose() {
    let first = "Marsh, J., & Ito, K. (2019).\nSilt shapes the approaches to northern grain ports in winter.\nJournal of Tides, 4(2),\n11-29.";
    let last = "Quill, A. (2001). Buoys. Leeds: Quay Press.";
    let read = extract("a.txt", format!("{HARBOUR}\n\nReferences\n\n{first}\n\n{ORCHARD}\n\n{last}"));
    assert_eq!(labelled(&read, RegionKind::References), [format!("References\n\n{first}"), last.to_owned()]);
    assert_eq!(Vec::from_iter(read.works.iter().map(|work| work.year)), [2019, 2001]);
}

#[test]
fn a_table_in_a_pdf_has_cells() {
    let rows = [["Site", "Mean depth", "Silt load"], ["North quay", "12.5", "318"], ["Old basin", "7.25", "944"]];
    let cells = rows
        .iter()
        .zip(0..)
        .flat_map(|(row, y)| row.iter().zip(0..).map(move |(cell, x)| line_at(72 + 150 * x, 500 - 20 * y, cell)));
    let read = extract("a.pdf", pdf(&[set(HARBOUR, 700) + &String::from_iter(cells)], None));
    assert_eq!(labelled(&read, RegionKind::TableCell), rows.as_flattened());
}
