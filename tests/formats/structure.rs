//! Cover pages, contents and reference lists.

use corpusd::api::RegionKind;

use super::samples::{GLACIER, HARBOUR, ORCHARD, docx, paragraph, run, wrap};
use super::{extract, labelled};
use crate::support::Prose;

const UNCOUNTED: [RegionKind; 3] = [RegionKind::CoverPage, RegionKind::Contents, RegionKind::References];
const ENTRIES: [&str; 8] = [
    "Author, A. B., & Writer, C. (2019). Why the northern channel is silting up. Journal of Ports, 12(3), 45-67.",
    "Compiler, Dee. The Grain Trade and Its Ships. Quay Press, 2004.",
    "Editor, E. (2011) 'Buoys in heavy weather', Coastal Review, 8(1), pp. 3-19.",
    "Harbour Board of the North (2020) Annual report. Available at: https://example.org/report (Accessed: 1 May 2021).",
    "[5] F. Surveyor and G. Pilot, “Measuring a retreating glacier,” in Proceedings of Ice, 2015, pp. 1-9.",
    "6. Grower HJ, Picker K. Dwarfing stock for cider apples. Orchard Sci. 2008;14(2):101-9.",
    "Pilot, P. (2015). Why we are not as safe as we think we are. In R. Editor (Ed.), Sea risks (pp. 12-40). Quay.",
    "Reader, L. (1998). Tides of the north. Leeds: Quay.",
];

#[test]
fn a_reference_list_ends_where_prose_resumes() {
    let wrapped: Vec<_> = ENTRIES.iter().map(|entry| wrap(entry, 60).join("\n")).collect();
    for title in ["References\n", "Bibliography:-\n\n", "7. WORKS CITED\n", ""] {
        for (entries, gap) in [(ENTRIES.join("\n"), "\n"), (ENTRIES.join("\n\n"), "\n\n"), (wrapped.join("\n"), "\n")] {
            for prose in [ORCHARD.to_owned(), wrap(ORCHARD, 70).join("\n")] {
                let read = extract("a.txt", format!("{HARBOUR}\n\n{title}{entries}{gap}{prose}"));
                assert_eq!(labelled(&read, RegionKind::References), [format!("{title}{entries}")]);
            }
        }
    }
}

#[test]
fn an_annotated_bibliography_keeps_its_prose() {
    let text = format!("Bibliography\n\n{}\n\n{HARBOUR}\n\n{}\n\n{ORCHARD}", ENTRIES[0], ENTRIES[1]);
    let expected = [format!("Bibliography\n\n{}", ENTRIES[0]), ENTRIES[1].to_owned()];
    assert_eq!(labelled(&extract("a.txt", text), RegionKind::References), expected);
}

#[test]
fn a_cover_page_and_contents_are_labelled() {
    let contents = "Contents\nIntroduction ........ 1\nThe northern channel\t2\nConclusion 7";
    for cover in [
        "Ports and Their Trade\nStudent ID: 4417\nModule: Coastal geography\nWord count: 1,500",
        "Ports and Their Trade\n\nw17\n\nDepartment of Geography\n\nGEO 201\n\n1 March 2024",
    ] {
        let read = extract("a.txt", format!("{cover}\n\n{contents}\n\nIntroduction\n\n{HARBOUR}"));
        assert_eq!(labelled(&read, RegionKind::CoverPage), [cover]);
        assert_eq!(labelled(&read, RegionKind::Contents), [contents]);
        assert!(labelled(&read, RegionKind::Heading).contains(&"Introduction".to_owned()));
    }
}

#[test]
fn prose_is_never_set_aside() {
    let review = "Author (2019) argues that the channel is silting up. Writer, C. (2020) found that it was not, in the \
        Journal of Ports.\nCompiler (2004) shows that the grain trade had moved by 1990.\nHowever, Editor (2011) \
        reports that the buoys were replaced.\nIn 1998, Reader published a history of the tides (pp. 3-19).";
    let linked = "Similarly, Author (2019) argues that dredging harms the oyster beds (p. 12).\n\n\
        However, Writer and Pilot (2020, p. 45) found little lasting damage along the northern shore.\n\n\
        Moreover, Compiler (2004) links the silt to upland farming (pp. 3-9).";
    let texts = [
        linked.to_owned(),
        format!("Literature\n\n{linked}"),
        format!("References\n\n{HARBOUR}\n\n{ORCHARD}"),
        format!("Contents\n\n{}", wrap(HARBOUR, 50).join("\n")),
        format!("Literature\n\n{review}"),
        format!("Home\nUniversity news\nBy the editor\nMay 3, 2010\n\n{GLACIER}"),
        format!("Contents\nFlour 500\nSugar 200\nEggs 3\n\n{ORCHARD}"),
        format!("{GLACIER}\nStudent ID: 4417\nModule: GEO 201\nWord count: 1,500\n\n{HARBOUR}"),
        "“Well, Captain.”\n“Yes, Sir. In 1805.”\n“No, Madam. It was 1806.”\nWell, Tom. That was in 1807.".to_owned(),
    ];
    for text in texts.into_iter().chain((0..5).map(|seed| Prose::new(seed).text(800))) {
        let read = extract("a.txt", &text);
        assert_eq!(UNCOUNTED.map(|kind| labelled(&read, kind)).concat(), [""; 0], "{text}");
    }
}

#[test]
fn styles_label_text_but_cannot_set_prose_aside() {
    let styled = |style, text| format!(r#"<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{}</w:p>"#, run("", text));
    let body = [
        styled("TOC1", "Ports\t1"),
        styled("Heading1", "Ports"),
        styled("TOC1", HARBOUR),
        styled("Quote", GLACIER),
        styled("Bibliography", ORCHARD),
        styled("Bibliography", ENTRIES[0]),
        format!("<w:tbl><w:tr><w:tc>{}</w:tc></w:tr></w:tbl>", paragraph("", "Tonnage")),
    ];
    let read = extract("a.docx", docx(&body.concat(), &[]));
    for (kind, text) in [
        (RegionKind::Contents, "Ports\t1"),
        (RegionKind::Heading, "Ports"),
        (RegionKind::Quotation, GLACIER),
        (RegionKind::References, ENTRIES[0]),
        (RegionKind::TableCell, "Tonnage"),
    ] {
        assert_eq!(labelled(&read, kind), [text]);
    }
}
