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
