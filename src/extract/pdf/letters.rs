//! Mends words in a row: ligatures that a font names wrongly, and hidden letters wedged into them.

use super::glyph::Glyph;
use super::rows::Row;

/// Letters that stand this few ems apart are seen as one word. The tightest space is about 0.17.
const JOINED: f32 = 0.16;

/// Some programs give the numbers of Calibri's ligatures as if they were characters. These are letters in a few
/// languages and symbols in formulas, so they are replaced only where a word of small letters holds them.
pub fn calibri_ligature(before: &str, letter: char, next: Option<char>) -> Option<&'static str> {
    let letters = match letter {
        'Ɵ' => "ti",
        'Ʃ' => "tt",
        'ƫ' => "tti",
        'ƞ' => "tf",
        'Ō' => "ft",
        _ => return None,
    };
    let goes_on = next.is_some_and(|next| next.is_ascii_lowercase());
    let is_inside = before.ends_with(|c: char| c.is_ascii_lowercase() || c.is_ascii_uppercase() && goes_on);
    (is_inside || letter == 'Ɵ' && goes_on).then_some(letters)
}

/// Hidden letters that take no room leave a word whole to the eye, so they are moved to its end.
pub fn lift_wedges(row: &mut Row) {
    if row.iter().all(|glyph| glyph.hiding.is_none()) {
        return;
    }
    let (mut mended, mut wedges, mut at) = (Row::with_capacity(row.len()), Row::new(), 0);
    let flush = |mended: &mut Row, wedges: &mut Row| {
        if let Some(&last) = mended.last().filter(|_| !wedges.is_empty()) {
            let after = |glyph: Glyph| Glyph { left: last.right, right: last.right, ..glyph };
            mended.push(after(Glyph { letter: ' ', ..last }));
            mended.extend(wedges.drain(..).map(after));
        }
    };
    while at < row.len() {
        let hidden = row[at..].iter().take_while(|glyph| glyph.hiding.is_some()).count();
        let (before, next) = (mended.last(), row.get(at + hidden));
        let is_joined = before.zip(next).is_some_and(|(before, next)| {
            !before.letter.is_whitespace()
                && !next.letter.is_whitespace()
                && next.left - before.right < before.size * JOINED
        });
        if is_joined {
            wedges.extend(&row[at..at + hidden]);
        } else {
            flush(&mut mended, &mut wedges);
            mended.extend(&row[at..at + hidden]);
        }
        mended.extend(next);
        at += hidden + 1;
    }
    flush(&mut mended, &mut wedges);
    *row = mended;
}
