//! Finds the glyphs that lie under a shape or a picture which was painted after them.

use kurbo::{BezPath, PathEl, Point, Rect, Shape};

use super::glyph::Glyph;
use crate::model::Hiding;

/// Glyphs are searched in groups of this many, which mostly lie on one line.
const GROUP: usize = 32;
/// A map may paint a million shapes, so only this many of the largest are tried.
const COVERS_TRIED: usize = 1000;

pub struct Cover {
    pub area: Rect,
    /// The outline of a shape that does not fill its area.
    pub outline: Option<BezPath>,
    /// How many glyphs were drawn before it.
    pub glyphs: usize,
    pub is_picture: bool,
}

impl Cover {
    /// A line that strikes a word out covers its middle, and leaves its head and foot to be read.
    fn hides(&self, glyph: &Glyph) -> bool {
        let (middle, reach) = (glyph.middle(), f64::from(glyph.size) * 0.22);
        let (across, down) = if glyph.turn.is_multiple_of(2) { (0.0, reach) } else { (reach, 0.0) };
        // An odd winding is inside by either of PDF's two rules.
        let is_under = |point: Point| {
            self.area.contains(point) && self.outline.as_ref().is_none_or(|outline| outline.winding(point) % 2 != 0)
        };
        is_under(middle + (across, down)) && is_under(middle - (across, down))
    }
}

/// Filling closes each part of a path, whether the file does or not.
pub fn closed(path: &BezPath) -> BezPath {
    let mut outline = Vec::new();
    for part in path.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_))) {
        if matches!(part, [PathEl::MoveTo(_), ..]) {
            outline.extend(part.iter().copied().chain([PathEl::ClosePath]));
        }
    }
    BezPath::from_vec(outline)
}

/// Marks the covered glyphs, and gives the indexes of those under pictures.
pub fn hide(glyphs: &mut [Glyph], mut covers: Vec<Cover>) -> Vec<usize> {
    let mut under_pictures = Vec::new();
    if covers.is_empty() {
        return under_pictures;
    }
    covers.sort_by(|a, b| b.area.area().total_cmp(&a.area.area()));
    covers.truncate(COVERS_TRIED);
    for (first, group) in (0..).step_by(GROUP).zip(glyphs.chunks_mut(GROUP)) {
        let start = Rect::from_points(group[0].middle(), group[0].middle());
        let bounds = group.iter().fold(start, |bounds, glyph| bounds.union_pt(glyph.middle()));
        for cover in covers.iter().filter(|cover| cover.glyphs > first && cover.area.overlaps(bounds)) {
            for (index, glyph) in (first..cover.glyphs).zip(group.iter_mut()) {
                if glyph.hiding.is_none() && cover.hides(glyph) {
                    glyph.hiding = Some(Hiding::Covered);
                    under_pictures.extend(cover.is_picture.then_some(index));
                }
            }
        }
    }
    under_pictures
}
