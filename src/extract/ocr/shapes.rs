//! Finds letters that a vector picture draws as shapes, which say nothing of which letters they are.

use foldhash::HashMap;
use kurbo::{Affine, BezPath, PathEl, Rect, Shape};
use scraper::ElementRef;

use super::glance::Glance;

/// A page holds fewer letters. A map may have many more shapes.
const MOST_SHAPES: usize = 20_000;
/// Real groups nest a few deep, and a `use` may name itself.
const DEEPEST: usize = 24;
/// The height of a small letter in points, to which the shapes are scaled, since a drawing's unit is unknown.
const LETTER_HEIGHT: f64 = 6.0;

/// Adds the bounds of one outline. The hole in a letter is drawn just before or after the letter.
pub fn add(shapes: &mut Vec<Rect>, area: Rect) {
    let has_room = shapes.len() < MOST_SHAPES && area.is_finite();
    let is_hole = |inner: &Rect, outer: &Rect| outer.contains_rect(*inner) && outer.height() < 8.0 * inner.height();
    match shapes.last_mut() {
        Some(last) if is_hole(&area, last) || is_hole(last, &area) => *last = last.union(area),
        _ if has_room => shapes.push(area),
        _ => {}
    }
}

/// Whether the shapes stand in lines as the letters of a paragraph do. A chart's title and labels do not.
pub fn spell_prose(shapes: &[Rect]) -> bool {
    let mut heights: Vec<f64> = shapes.iter().map(Rect::height).filter(|height| *height > 0.0).collect();
    heights.sort_by(f64::total_cmp);
    let Some(usual) = heights.get(heights.len() / 2) else { return false };
    let letters: Vec<Rect> = shapes.iter().copied().filter(|shape| shape.size().max_side() < 5.0 * usual).collect();
    let Some(all) = letters.iter().copied().reduce(|a, b| a.union(b)) else { return false };
    let placed = |shape: &Rect| (*shape - all.origin().to_vec2()).scale_from_origin(LETTER_HEIGHT / usual);
    Glance::at_shapes(&letters.iter().map(placed).collect::<Vec<_>>()).shows_sentences()
}

pub fn of_svg(root: ElementRef) -> Vec<Rect> {
    let named = root.descendent_elements().filter_map(|element| Some((element.value().id()?, element))).collect();
    let mut walk = Svg { named, shapes: Vec::new(), steps: 0 };
    walk.element(root, Affine::IDENTITY, 0);
    walk.shapes
}

struct Svg<'a> {
    named: HashMap<&'a str, ElementRef<'a>>,
    shapes: Vec<Rect>,
    steps: usize,
}

impl<'a> Svg<'a> {
    fn element(&mut self, element: ElementRef<'a>, outer: Affine, depth: usize) {
        if depth > DEEPEST || self.steps > 50 * MOST_SHAPES {
            return;
        }
        let attribute = |name| element.value().attrs().find(|(own, _)| *own == name).map_or("", |(_, value)| value);
        self.steps += 1 + attribute("d").len() / 64;
        let place = outer * transform(attribute("transform"));
        match element.value().name() {
            "path" => {
                let path = BezPath::from_svg(attribute("d")).unwrap_or_default();
                let parts = path.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_)));
                for part in parts.filter(|part| matches!(part, [PathEl::MoveTo(_), _, _, ..])) {
                    add(&mut self.shapes, place.transform_rect_bbox(part.bounding_box()));
                }
            }
            "use" => {
                let [x, y] = ["x", "y"].map(|name| attribute(name).parse().unwrap_or(0.0));
                if let Some(&used) = self.named.get(attribute("href").trim_start_matches('#')) {
                    self.element(used, place * Affine::translate((x, y)), depth + 1);
                }
            }
            _ => {
                let shown = element.child_elements().filter(|child| !matches!(child.value().name(), "defs" | "symbol"));
                shown.for_each(|child| self.element(child, place, depth + 1));
            }
        }
    }
}

/// The value of SVG's `transform` attribute.
fn transform(list: &str) -> Affine {
    let step = |(name, numbers): (&str, &str)| {
        let numbers: Vec<f64> = numbers.split([' ', ',']).filter_map(|number| number.parse().ok()).collect();
        match (name.trim_matches([' ', ',']), &numbers[..]) {
            ("matrix", &[a, b, c, d, e, f]) => Affine::new([a, b, c, d, e, f]),
            ("translate", &[x]) => Affine::translate((x, 0.0)),
            ("translate", &[x, y]) => Affine::translate((x, y)),
            ("scale", &[x, y] | &[x @ y]) => Affine::scale_non_uniform(x, y),
            ("rotate", &[degrees, ..]) => Affine::rotate(degrees.to_radians()),
            _ => Affine::IDENTITY,
        }
    };
    list.split(')').filter_map(|step| step.split_once('(')).map(step).fold(Affine::IDENTITY, |all, next| all * next)
}
