//! Ways of setting type that must not change the words.

use corpusd::api::{FlagKind, RegionKind};

use super::samples::{HARBOUR, ORCHARD, line_at, pdf, set, wrap};
use super::{compare, extract, has_flag, labelled, words};

fn text(content: String) -> String {
    extract("a.pdf", pdf(&[content], None)).text
}

/// Commands that show one glyph, which stands for these letters.
fn glyph(letters: &str) -> String {
    let units: String = letters.encode_utf16().map(|unit| format!("{unit:04X}")).collect();
    format!("/Span <</ActualText <FEFF{units}>>> BDC (M) Tj EMC ")
}

fn spelt(glyphs: impl Iterator<Item = String>) -> String {
    format!("BT /F 12 Tf 72 700 Td {} ET", glyphs.map(|letters| glyph(&letters)).collect::<String>())
}

#[test]
fn calibri_ligatures_become_their_letters_and_real_letters_stay() {
    let content = spelt("AŌer Ɵme the staƟon aƫc in Ōsaka roƩed".chars().map(String::from));
    assert_eq!(text(content), "After time the station attic in Ōsaka rotted");
}

#[test]
fn an_arabic_ligature_keeps_its_order() {
    assert_eq!(text(spelt(["ة", "ث", "لا", "ث"].into_iter().map(String::from))), "ثلاثة");
}

#[test]
fn vertical_chinese_is_read_down_each_column() {
    let sentence = "村里的果农把老苹果树嫁接到矮砧木上这样采摘时就不用梯子";
    let place = |(at, letter): (usize, char)| {
        format!("BT /F 12 Tf {} {} Td {} ET\n", 500 - at / 9 * 18, 700 - at % 9 * 12, glyph(&letter.to_string()))
    };
    assert_eq!(text(sentence.chars().enumerate().map(place).collect()).replace('\n', ""), sentence);
}

#[test]
fn a_drop_capital_joins_its_word_whenever_it_is_drawn() {
    let capital = "BT /F 54 Tf 72 670 Td (T) Tj ET\n";
    let place = |(row, line): (usize, &String)| line_at(if row < 3 { 107 } else { 72 }, 700 - 15 * row, line);
    let rest: String = wrap(&HARBOUR[1..], 70).iter().enumerate().map(place).collect();
    for content in [format!("{capital}{rest}"), format!("{rest}{capital}")] {
        assert_eq!(words(&text(content)), words(HARBOUR));
    }
}

#[test]
fn line_numbers_and_watermarks_are_furniture() {
    let numbers = |x| (0..4).map(|row| line_at(x, 700 - 15 * row, &(row + 8).to_string())).collect::<String>();
    let tiles = |style: &str| {
        let tile = |at: usize| format!("q 1 0 0 1 {} 680 cm {style} {} Q ", at * 110, line_at(0, 0, "Draft copy"));
        (0..6).map(tile).collect::<String>()
    };
    for (extra, furniture) in [
        (numbers(40), "8 9 10 11"),
        (numbers(560), "8 9 10 11"),
        (tiles("0.8 g"), "Draft copy"),
        (tiles("0.8 0.6 -0.6 0.8 0 0 cm"), "Draft copy"),
    ] {
        let read = extract("a.pdf", pdf(&[extra + &set(HARBOUR, 700)], None));
        assert_eq!(words(&read.text), words(&format!("{HARBOUR} {furniture}")));
        assert_eq!((labelled(&read, RegionKind::PageFurniture), read.flags), (vec![furniture.to_owned()], vec![]));
    }
}

#[test]
fn hidden_letters_that_take_no_room_split_no_word() {
    for wedge in ["1 Tz (q) Tj 100 Tz", "1 g /F 1 Tf (q) Tj /F 12 Tf 0 g", "1 g [(q) 556] TJ 0 g"] {
        let file = pdf(&[set(HARBOUR, 700).replace("ar", &format!("a) Tj {wedge} (r"))], None);
        let report = compare("a.pdf", file, HARBOUR);
        assert!(has_flag(&report, FlagKind::HiddenText), "{wedge}");
        assert_eq!(report.words.unwrap().matched as usize, words(HARBOUR).len(), "{wedge}");
    }
}

/// A quotation with a raised number, and its note in the body's own size.
fn with_footnote(note: &str) -> Vec<u8> {
    let number = "/F 7 Tf 4 Ts (1) Tj 0 Ts /F 12 Tf";
    let quotation = set(&format!("\"{HARBOUR}\""), 600).replace("coast.\") Tj", &format!("coast.\") Tj {number}"));
    pdf(&[format!("{}{quotation}BT 72 90 Td {number} ( {note}) Tj ET", set(ORCHARD, 700))], None)
}

#[test]
fn a_footnote_is_found_by_its_raised_number() {
    let read = extract("a.pdf", with_footnote("The pilots were not asked."));
    assert_eq!(labelled(&read, RegionKind::Note), ["1 The pilots were not asked."]);
}

#[test]
fn a_footnote_that_names_a_work_cites_its_quotation() {
    let file = with_footnote("Ann Reed, Northern Ports (Leeds: Quay Press, 2011), 17.");
    assert!(compare("a.pdf", file, HARBOUR).sources[0].passages[0].cited);
}
