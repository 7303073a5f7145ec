//! Says where each letter stands on its page, for whoever marks it.

use hayro_interpret::TransformExt;
use hayro_syntax::Pdf;
use kurbo::{Point, Rect, Vec2};

use super::glyph::Glyph;
use super::glyphs::Sheet;
use super::letters::calibri_ligature;
use super::view::Viewer;

/// How far a line reaches above and below its baseline, in ems.
const ASCENT: f32 = 0.85;
const DESCENT: f32 = 0.25;
/// A wider gap, in ems, parts columns or cells.
const WIDEST_SPACE: f64 = 1.5;

pub struct Placed {
    pub letter: char,
    /// From 0.
    pub page: usize,
    /// Top left, top right, bottom left and bottom right as it is read, in the page's own space.
    pub corners: [Point; 4],
}

impl Placed {
    /// Whether `next` goes on in the same line.
    pub fn adjoins(&self, next: &Self) -> bool {
        let (down, step) = (self.corners[2] - self.corners[0], next.corners[2] - self.corners[3]);
        let height = down.length();
        self.page == next.page && step.dot(down).abs() < height * height / 2.0 && step.length() < WIDEST_SPACE * height
    }
}

/// With the letters that the reader gives them, and each line of Hebrew or Arabic from its right.
fn as_read(mut glyphs: Vec<Glyph>) -> Vec<Glyph> {
    for line in glyphs.chunk_by_mut(|a, b| (a.y - b.y).abs() < a.size / 2.0) {
        if 2 * line.iter().filter(|glyph| glyph.is_right_to_left()).count() > line.len() {
            line.sort_by(|a, b| b.left.total_cmp(&a.left));
            line.iter_mut().for_each(|glyph| (glyph.left, glyph.right) = (glyph.right, glyph.left));
        }
    }
    let (mut read, mut before) = (Vec::new(), String::new());
    for (at, glyph) in glyphs.iter().enumerate() {
        let start = before.len();
        match calibri_ligature(&before, glyph.letter, glyphs.get(at + 1).map(|next| next.letter)) {
            Some(letters) => before.push_str(letters),
            None => before.push(glyph.letter),
        }
        read.extend(before[start..].chars().map(|letter| Glyph { letter, ..*glyph }));
    }
    read
}

/// In the order of drawing. None unless the file has the number of pages that its writer sees.
pub fn of(bytes: Vec<u8>, pages: usize) -> Option<Vec<Placed>> {
    let pdf = Pdf::new(bytes).ok().filter(|pdf| pdf.pages().len() == pages)?;
    let (viewer, mut placed) = (Viewer::new(), Vec::new());
    for (page, source) in pdf.pages().iter().enumerate() {
        let (width, height) = source.render_dimensions();
        let bounds = Rect::new(0.0, 0.0, width.into(), height.into());
        let mut sheet = Sheet::new(bounds, false);
        viewer.draw(source, bounds, 1.0, &mut sheet);
        let (to_page, middle) = (source.initial_transform(true).to_kurbo().inverse(), bounds.center());
        for glyph in as_read(sheet.finish().glyphs) {
            // A glyph's distances are in a frame that is turned with it, about the middle of the page.
            let along = Vec2::from_angle(f64::from(glyph.turn) * std::f64::consts::FRAC_PI_2);
            let half = if glyph.turn.is_multiple_of(2) { (middle.x, middle.y) } else { (middle.y, middle.x) };
            let point = |(x, y): (f32, f32)| {
                to_page * (middle + along * (f64::from(x) - half.0) + along.turn_90() * (f64::from(y) - half.1))
            };
            let (top, bottom) = (glyph.y - ASCENT * glyph.size, glyph.y + DESCENT * glyph.size);
            let corners =
                [(glyph.left, top), (glyph.right, top), (glyph.left, bottom), (glyph.right, bottom)].map(point);
            placed.push(Placed { letter: glyph.letter, page, corners });
        }
    }
    Some(placed)
}
