//! Disguised text is matched and flagged, and honest text in other scripts is not flagged.

use corpusd::api::{FlagKind, MatchKind, Outcome};

use super::*;
use crate::support::slice;

const PLAIN: &str =
    "The harbour master ordered every trawler to remain at anchor until the storm had passed over the cape.";

fn restyled(first: u32) -> String {
    PLAIN
        .chars()
        .map(|c| if c.is_ascii_lowercase() { char::from_u32(first + c as u32 - 97).unwrap() } else { c })
        .collect()
}

fn spaced(text: &str, space: &str) -> String {
    text.chars().map(String::from).collect::<Vec<_>>().join(space)
}

#[test]
fn disguised_copies_are_verbatim_and_flagged() {
    let scratch = archive(&[("1/a.txt", PLAIN)]);
    for (disguised, flag) in [
        (PLAIN.replace('a', "а").replace('e', "е").replace('c', "с").replace('p', "р"), FlagKind::Homoglyphs),
        (PLAIN.replace('o', "ο").replace('T', "Τ"), FlagKind::Homoglyphs),
        (PLAIN.replace("harbour", "harb0ur"), FlagKind::Homoglyphs),
        (PLAIN.replace("trawler", "trawIer"), FlagKind::Homoglyphs),
        (PLAIN.replace(' ', "\u{200b}"), FlagKind::InvisibleCharacters),
        (restyled('ａ' as u32), FlagKind::Homoglyphs),
        (restyled('𝐚' as u32), FlagKind::Homoglyphs),
        (PLAIN.replace('e', "ẹ").replace('i', "í"), FlagKind::Homoglyphs),
        (PLAIN.replace('o', "o\u{323}"), FlagKind::Homoglyphs),
        (PLAIN.replace("ar", "a\u{2063}r"), FlagKind::InvisibleCharacters),
        (format!("\u{202e}{}\u{202c}", PLAIN.chars().rev().collect::<String>()), FlagKind::InvisibleCharacters),
        (spaced(PLAIN, " "), FlagKind::AlteredSpacing),
        (spaced(PLAIN, "\u{200a}"), FlagKind::AlteredSpacing),
        (spaced(&PLAIN.replace(' ', ""), " "), FlagKind::AlteredSpacing),
        (PLAIN.replace(' ', ""), FlagKind::AlteredSpacing),
        (PLAIN.replace("ar", "a\u{200b}r").replace("or", "o\u{2060}\u{200d}r"), FlagKind::InvisibleCharacters),
        (PLAIN.replace('e', "\u{ad}e").replace('a', "a\u{ad}"), FlagKind::InvisibleCharacters),
    ] {
        let report = check(&scratch, &disguised, &[]);
        assert_eq!((report.similarity, flags(&report)), (1.0, vec![flag]), "{disguised}");
        assert_eq!(passages(&report)[0].kind(), MatchKind::Verbatim, "{disguised}");
        assert!(report.flags[0].spans.iter().all(|&span| !PLAIN.contains(&slice(&disguised, Some(span)))));
    }
}

#[test]
fn honest_text_raises_no_flag() {
    let text = "\u{feff}A naïve reader of «Не имей сто рублей, а имей сто друзей» may miss that p = ρgh, that Δx is 5 μm, \
        and that H2O, B2B and the 3rd win32 build are ordinary. Hyphen\u{ad}ation leaves a few soft hy\u{ad}phens. می‌خواهم 👩‍🔬";
    assert_eq!(flags(&compare(text, PLAIN)), []);
}

#[test]
fn other_languages_equations_and_lists_of_letters_raise_no_flag() {
    for text in [
        "Roedd y llwybr wrth ymyl y llyn yn wlyb drwy gydol y flwyddyn, ac mae'r plwyf wedi cyflwyno cynllun newydd i \
         gryfhau'r clawdd rhwng y ffordd a'r dŵr cyn y gaeaf, gyda chymorth gwirfoddolwyr sy'n byw yn y cwm.",
        "Cảng vụ đã nạo vét luồng phía bắc hai lần trong mùa đông, vì phù sa từ sông làm cho lối vào quá cạn đối với \
         những con tàu chở đầy lúa mì đang chờ ở ngoài đê chắn sóng, thế nên tôi sẽ ăn ở đó thêm một tháng.",
        "Le rôle de l'élite dans la société a été très différent après la révolution, et le système général a évolué.",
        "In the café his naïve protégé read a résumé of the rôle that the élite had in the régime and its façade.",
        "We have sin\u{2061}θ, cos\u{2061}t and 2\u{2062}x, so that cosθ is a\u{2062}t for all of them.",
        "The answers were a c b d a a b c d b a d c c a b, under the title C H A P T E R   T W E L V E of the book.",
        "Call getTheNameOfTheCurrentUserFromTheSession or see https://example.org/thehistoryoftheharbourandofitspilots.",
    ] {
        assert_eq!(flags(&compare(text, PLAIN)), [], "{text}");
    }
}

#[test]
fn scripts_without_spaces_and_optional_marks_are_matched() {
    let thai = "ชาวนาในหมู่บ้านตื่นแต่เช้าเพื่อไปดูน้ำในนาก่อนที่แดดจะร้อนจัดและกลับมากินข้าวกับครอบครัวที่บ้านริมคลองทุกวัน";
    let arabic =
        "خرج الصيادون إلى البحر قبل الفجر وعادوا عند الغروب بقوارب مليئة بالسمك فباعوه في سوق المدينة القديمة للتجار";
    let marked = arabic.replace('ب', "بَـ").replace('ر', "رُ").replace('إ', "ا");
    for (source, copy) in [(thai, format!("เมื่อปีที่แล้ว{thai}")), (arabic, marked)] {
        let report = check(&archive(&[("1/a.txt", source)]), &copy, &[]);
        assert!(report.similarity > 0.8 && flags(&report).is_empty(), "{copy}: {report:?}");
    }
}

#[test]
fn contractions_quotes_and_dashes_do_not_hide_a_copy() {
    let source = "She said \"we do not know\" -- and it is true that they have never seen the well-kept ship's log.";
    let report =
        compare("SHE said “we don’t know” — and it''s true that they've never seen the well‑kept ship’s log.", source);
    assert_eq!((report.similarity, passages(&report)[0].kind()), (1.0, MatchKind::Verbatim));
}

#[test]
fn text_that_is_not_language_is_never_clean() {
    let shifted = |c: char| if c.is_ascii_lowercase() { ((c as u8 - 97 + 3) % 26 + 97) as char } else { c };
    let garbled: String = format!("{PLAIN} ").repeat(3).chars().map(shifted).collect();
    let report = compare(&format!("{}\n\n{garbled}", crate::support::Prose::new(1).text(200)), PLAIN);
    assert_eq!(
        (report.outcome(), report.complete, flags(&report)),
        (Outcome::Incomplete, false, vec![FlagKind::UnreadableText])
    );
}
