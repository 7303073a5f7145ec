//! Quotations that are indented, or loosely typed.

use corpusd::api::RegionKind;

use super::samples::{GLACIER, HARBOUR, ORCHARD, docx, line_at, paragraph, pdf, run, set, wrap};
use super::{extract, labelled, words};

#[test]
fn an_indented_block_is_a_quotation_as_docx_and_as_pdf() {
    let lead = format!("{HARBOUR} One grower wrote:");
    let block = format!(r#"<w:p><w:pPr><w:ind w:left="720"/></w:pPr>{}</w:p>"#, run("", ORCHARD));
    let lines =
        String::from_iter(wrap(ORCHARD, 70).iter().zip(0..).map(|(line, row)| line_at(108, 610 - 15 * row, line)));
    for file in [
        docx(&(paragraph("", &lead) + &block + &paragraph("", GLACIER)), &[]),
        pdf(&[set(&lead, 700) + &lines + &set(GLACIER, 530)], None),
    ] {
        assert_eq!(words(&labelled(&extract("a", file), RegionKind::Quotation).join(" ")), words(ORCHARD));
    }
}

#[test]
fn marks_are_paired_however_they_are_spaced() {
    for (text, quoted) in [
        (
            "The author says,\" The planet has valleys and craters,\"(4) which helps.",
            "\" The planet has valleys and craters,\"",
        ),
        (
            "He wrote that 'the pilots' boats were lost in the gale' that year.",
            "'the pilots' boats were lost in the gale'",
        ),
    ] {
        assert_eq!(labelled(&extract("a.txt", text), RegionKind::Quotation), [quoted]);
    }
}
