//! Collects the filled shapes that may be letters, as in a drawing whose text was turned into outlines.

use kurbo::{Affine, BezPath, PathEl, Rect, Shape};

/// In points. Larger letters are a title or a logo.
const LARGEST_LETTER: f64 = 30.0;
/// A page holds fewer letters. A map may have many more shapes.
const MOST_SHAPES: usize = 20_000;

pub fn collect(path: &BezPath, transform: Affine, clip: Rect, shapes: &mut Vec<Rect>) {
    for part in path.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_))) {
        if shapes.len() >= MOST_SHAPES || !matches!(part, [PathEl::MoveTo(_), _, _, ..]) {
            continue;
        }
        let area = transform.transform_rect_bbox(part.bounding_box());
        if area.size().max_side() < LARGEST_LETTER && clip.contains_rect(area) {
            // The hole in a letter is drawn just before or after its outline.
            match shapes.last_mut() {
                Some(last) if last.contains_rect(area) || area.contains_rect(*last) => *last = last.union(area),
                _ => shapes.push(area),
            }
        }
    }
}
