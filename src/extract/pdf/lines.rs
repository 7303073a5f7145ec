//! Spells out each row of glyphs: spaces, accents, ligatures and the numbers of notes.
//!
//! Distances are in ems: multiples of the type size.

use unicode_normalization::UnicodeNormalization;

use super::glyph::Glyph;
use super::rows::{Row, part_columns, rows};
use super::{furniture, letters, typography};
use crate::page::{Gap, Line, Mark, Page, Role};
use crate::structure::takes_note;

/// Kerning opens up to about 0.1, and the tightest space is about 0.17.
const SPACE: f32 = 0.13;
/// Letter-spacing goes no wider.
const WIDEST_TRACKING: f32 = 0.5;
/// A superscript is raised by more than this, and smaller than that.
const RAISED: f32 = 0.2;
const SMALLER: f32 = 0.85;
/// Two spaces of a typewriter are narrower than the gap between two cells. Justified prose goes on in lower case.
const CELL_GAP: f32 = 1.25;

pub fn page(mut glyphs: Vec<Glyph>, width: f32, height: f32) -> Page {
    let mut set_aside = furniture::take_watermarks(&mut glyphs);
    typography::join_drop_capitals(&mut glyphs);
    typography::turn_columns(&mut glyphs, width);
    let is_sideways = glyphs.iter().filter(|glyph| glyph.turn % 2 == 1).count() * 2 > glyphs.len();
    let mut rows = rows(&glyphs);
    set_aside.extend(furniture::take_line_numbers(&mut rows));
    let mut lines: Vec<_> = part_columns(rows).into_iter().map(line).filter(|line| !line.text.is_empty()).collect();
    lines.extend(set_aside.into_iter().map(|text| Line { text, role: Role::Footer, ..Line::default() }));
    Page { lines, height: if is_sideways { width } else { height }, ..Page::default() }
}

fn line(mut row: Row) -> Line {
    let body = body_glyph(&row);
    let (left, right, is_artifact) = (row[0].left, row[row.len() - 1].right, row.iter().all(|glyph| glyph.is_artifact));
    let mut line = Line { left, right, y: body.y, size: body.size, is_artifact, ..Line::default() };
    line.text.reserve(row.len() * 5 / 4);
    if row.iter().any(|glyph| !glyph.letter.is_ascii()) {
        attach_accents(&mut row);
        mirror_if_right_to_left(&mut row);
    }
    letters::lift_wedges(&mut row);
    let space = SPACE + tracking(&row);
    let (mut reach, mut last_size, mut last_mark) = (row[0].left, 0.0f32, None);
    let mut ink = row[0].left;
    for (index, glyph) in row.iter().enumerate() {
        let is_raised = glyph.size < body.size * SMALLER && body.y - glyph.y > body.size * RAISED;
        let mark = match glyph.hiding {
            Some(how) => Some(Mark::Hidden(how)),
            None if is_raised && glyph.letter.is_ascii_digit() => {
                (last_mark == Some(Mark::NoteNumber) || takes_note(&line.text)).then_some(Mark::NoteNumber)
            }
            None if is_raised && ",-–".contains(glyph.letter) => last_mark.filter(|mark| *mark == Mark::NoteNumber),
            None => None,
        };
        let is_blank = glyph.letter.is_whitespace() || glyph.letter.is_control();
        // A note's number is no part of the word beside it.
        let parts_number = (mark == Some(Mark::NoteNumber)) != (last_mark == Some(Mark::NoteNumber))
            && glyph.letter.is_alphanumeric()
            && line.text.ends_with(char::is_alphanumeric);
        let has_gap = glyph.left - reach > glyph.size.max(last_size) * space;
        if (is_blank || has_gap || parts_number) && !line.text.is_empty() && !line.text.ends_with(' ') {
            line.text.push(' ');
        }
        (reach, last_size) = (reach.max(glyph.right).min(glyph.right + glyph.size), glyph.size);
        if is_blank {
            continue;
        }
        let gap = (glyph.left - ink) / glyph.size;
        if gap > CELL_GAP * if glyph.letter.is_lowercase() { 2.0 } else { 1.0 } && !line.text.is_empty() {
            line.gaps.push(Gap { at: line.text.len(), from: ink, to: glyph.left });
        }
        ink = glyph.right;
        let start = line.text.len();
        match glyph.letter {
            '\u{fb00}'..='\u{fb06}' => line.text.extend(glyph.letter.nfkc()),
            letter => match letters::calibri_ligature(&line.text, letter, row.get(index + 1).map(|next| next.letter)) {
                Some(letters) => line.text.push_str(letters),
                None => line.text.push(letter),
            },
        }
        match (mark, line.marks.last_mut()) {
            (Some(_), Some((range, _))) if mark == last_mark => range.end = line.text.len(),
            (Some(mark), _) => line.marks.push((start..line.text.len(), mark)),
            (None, _) => {}
        }
        last_mark = mark;
    }
    line.text.truncate(line.text.trim_end().len());
    line
}

/// A glyph of the row's own size and baseline: the largest of three from its middle.
fn body_glyph(row: &[Glyph]) -> Glyph {
    let samples = [1, 2, 3].map(|quarter| row[row.len() * quarter / 4]);
    samples.into_iter().fold(samples[1], |best, glyph| if glyph.size > best.size { glyph } else { best })
}

/// The extra space between all the letters of a letter-spaced row.
fn tracking(row: &[Glyph]) -> f32 {
    let pairs = || row.array_windows().filter(|[a, b]| a.letter.is_alphabetic() && b.letter.is_alphabetic());
    let gaps = || pairs().map(|[a, b]| (b.left - a.right) / b.size);
    let (count, wide) = gaps().fold((0, 0), |(count, wide), gap| (count + 1, wide + usize::from(gap > SPACE / 2.0)));
    if count < 5 || wide * 4 < count * 3 {
        return 0.0;
    }
    let mut gaps: Vec<_> = gaps().collect();
    gaps.sort_by(f32::total_cmp);
    Some(gaps[count / 2]).filter(|median| *median < WIDEST_TRACKING).unwrap_or(0.0)
}

/// TeX draws an accent, then steps back and draws the letter under it.
fn attach_accents(row: &mut Row) {
    const ACCENTS: [(char, char); 10] = [
        ('`', '\u{300}'),
        ('´', '\u{301}'),
        ('ˆ', '\u{302}'),
        ('˜', '\u{303}'),
        ('¯', '\u{304}'),
        ('˘', '\u{306}'),
        ('¨', '\u{308}'),
        ('˚', '\u{30a}'),
        ('ˇ', '\u{30c}'),
        ('¸', '\u{327}'),
    ];
    let compose = |accent: &Glyph, base: &Glyph| {
        let (_, combining) = ACCENTS.iter().find(|(spacing, _)| *spacing == accent.letter)?;
        let letter = if base.letter == 'ı' { 'i' } else { base.letter };
        let is_over = (base.left..base.right).contains(&((accent.left + accent.right) / 2.0));
        let letter = unicode_normalization::char::compose(letter, *combining).filter(|_| is_over)?;
        Some(Glyph { letter, ..*base })
    };
    row.dedup_by(|next, kept| compose(kept, next).or_else(|| compose(next, kept)).map(|both| *kept = both).is_some());
}

/// Hebrew and Arabic are drawn from the left and read from the right, but for their numbers and Latin words.
fn mirror_if_right_to_left(row: &mut Row) {
    if row.iter().filter(|glyph| glyph.is_right_to_left()).count() * 2 <= row.len() {
        return;
    }
    row.sort_by(|a, b| b.left.total_cmp(&a.left));
    row.iter_mut().for_each(|glyph| (glyph.left, glyph.right) = (-glyph.right, -glyph.left));
    for run in row.chunk_by_mut(|a, b| a.letter.is_ascii_alphanumeric() && b.letter.is_ascii_alphanumeric()) {
        let letters: Vec<_> = run.iter().rev().map(|glyph| glyph.letter).collect();
        run.iter_mut().zip(letters).for_each(|(glyph, letter)| glyph.letter = letter);
    }
}
