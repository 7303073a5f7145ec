//! Records the glyphs of a page as it is drawn, and whether a person can see each.

use std::f64::consts::FRAC_PI_2;

use hayro_interpret::font::{Glyph as FontGlyph, GlyphRun, PositionedGlyph};
use hayro_interpret::hayro_cmap::BfString;
use hayro_interpret::{BlendMode, ClipPath, Device, DrawMode, DrawProps, Image, ImageDrawProps, SoftMask};
use hayro_syntax::object::{Dict, String as PdfString};
use kurbo::{Affine, BezPath, Point, Rect, Shape, Vec2};

use super::text_string;
use crate::extract::look::{FAINT_OPACITY, Paint, TINY_POINTS};
use crate::model::Hiding;

/// Fonts measure in thousandths of their size.
const UNITS: f64 = 1000.0;
/// A thinner shape is a rule, and no ground for text.
const THINNEST_GROUND: f64 = 3.0;
/// A map may draw a million shapes, so only this many of the latest are searched for a glyph's ground.
const GROUNDS_SEARCHED: usize = 1000;
/// Pictures cover at least this share of a page that has an OCR layer.
const OCR_LAYER_COVER: f64 = 0.25;
/// Longer replacement text could say anything, so only that of a ligature or an accent is believed.
const REPLACEMENT_CHARS: usize = 4;
/// The long side of a letter page. On a smaller page, small text is not as tiny.
const PAGE_POINTS: f64 = 792.0;

/// Distances are in points, in a frame turned so that the glyph runs left to right.
#[derive(Clone, Copy)]
pub struct Glyph {
    pub letter: char,
    pub left: f32,
    pub right: f32,
    pub y: f32,
    pub size: f32,
    /// Quarter turns from upright.
    pub turn: u8,
    pub hiding: Option<Hiding>,
    pub is_artifact: bool,
}

#[derive(Default)]
pub struct Drawn {
    pub glyphs: Vec<Glyph>,
    /// Glyphs that the file maps to no character.
    pub unmapped: usize,
    /// The share of the page under pictures.
    pub picture_cover: f64,
    /// A scanner already read the page, and laid its text unseen over the picture.
    pub has_ocr_layer: bool,
    /// Filled shapes of the size of letters.
    pub small_shapes: usize,
}

struct Marked {
    first_glyph: usize,
    is_artifact: bool,
    replacement: Option<String>,
}

/// What tells a run that is drawn twice, for a bold or outlined look.
#[derive(Clone, Copy)]
struct Run {
    first_glyph: usize,
    origin: Point,
    codes: u64,
}

pub struct Sheet {
    bounds: Rect,
    drawn: Drawn,
    grounds: Vec<(Rect, Paint)>,
    /// The bounds of each clip in force, and whether it is just that rectangle.
    clips: Vec<(Rect, bool)>,
    opacities: Vec<f32>,
    marked: Vec<Marked>,
    last_run: Option<Run>,
    last_stretch: f64,
}

impl Sheet {
    pub fn new(bounds: Rect) -> Self {
        let (grounds, clips, opacities, marked) = Default::default();
        Self { bounds, drawn: Drawn::default(), grounds, clips, opacities, marked, last_run: None, last_stretch: 1.0 }
    }

    pub fn finish(mut self) -> Drawn {
        // Invisible text over a scan is what OCR read there, and no disguise.
        let glyphs = &mut self.drawn.glyphs;
        let invisible = glyphs.iter().filter(|glyph| glyph.hiding == Some(Hiding::Transparent)).count();
        let visible = glyphs.iter().filter(|glyph| glyph.hiding.is_none()).count();
        self.drawn.has_ocr_layer = self.drawn.picture_cover > OCR_LAYER_COVER && invisible > visible * 2;
        if self.drawn.has_ocr_layer {
            glyphs.iter_mut().for_each(|glyph| glyph.hiding = glyph.hiding.filter(|how| *how != Hiding::Transparent));
        }
        self.drawn
    }

    fn clip(&self) -> (Rect, bool) {
        self.clips.last().copied().unwrap_or((self.bounds, true))
    }

    /// The colour, and the opacity with that of the groups around it.
    fn paint(&self, props: &DrawProps) -> (Paint, f32) {
        let hayro_interpret::Paint::Color(colour) = &props.paint else { return (Paint::Unknown, 1.0) };
        let [red, green, blue, alpha] = colour.to_rgba().to_rgba8();
        let opacity = f32::from(alpha) / 255.0 * self.opacities.last().unwrap_or(&1.0);
        let is_plain = props.soft_mask.is_none() && props.blend_mode == BlendMode::Normal;
        (if is_plain { Paint::Rgb([red, green, blue]) } else { Paint::Unknown }, opacity)
    }

    fn fill(&mut self, area: Rect, is_rectangle: bool, props: &DrawProps) {
        let (clip, clip_is_rectangle) = self.clip();
        let area = area.intersect(clip);
        if area.width().min(area.height()) >= THINNEST_GROUND {
            let (paint, opacity) = self.paint(props);
            let is_solid = is_rectangle && clip_is_rectangle && opacity > 0.99;
            // An odd or see-through shape may darken the ground, and cannot be relied on to lighten it.
            if is_solid || paint != Paint::WHITE && opacity > FAINT_OPACITY {
                self.grounds.push((area, if is_solid { paint } else { Paint::Unknown }));
            }
        }
    }

    fn ground(&self, point: Point) -> Paint {
        let found = self.grounds.iter().rev().take(GROUNDS_SEARCHED).find(|(area, _)| area.contains(point));
        let bare = if self.grounds.len() > GROUNDS_SEARCHED { Paint::Unknown } else { Paint::WHITE };
        found.map_or(bare, |(_, paint)| *paint)
    }

    /// Takes the run just drawn as visible after all.
    fn reveal_last_run(&mut self) {
        let first = self.last_run.map_or(usize::MAX, |run| run.first_glyph);
        for glyph in self.drawn.glyphs.iter_mut().skip(first) {
            glyph.hiding = glyph.hiding.filter(|how| !matches!(how, Hiding::White | Hiding::Transparent));
        }
    }

    /// Adds a glyph with the letters that its font gives it. `known` keeps those of the font's first codes.
    fn spell(&mut self, glyph: Glyph, source: &PositionedGlyph, known: &mut [Option<char>]) {
        let known = known.get_mut(source.char_code() as usize);
        match known.as_deref().copied().flatten().map(BfString::Char).or_else(|| source.as_unicode()) {
            Some(BfString::Char(letter)) => {
                if let Some(known) = known {
                    *known = Some(letter);
                }
                self.drawn.glyphs.push(Glyph { letter, ..glyph });
            }
            Some(BfString::String(letters)) => self.push(glyph, &letters),
            None => {
                // Old TeX fonts name no characters, and their codes are mostly ASCII.
                let code = char::from_u32(source.char_code()).filter(|c| (' '..='~').contains(c));
                let is_guess = code.is_some() && matches!(**source, FontGlyph::Type3(_));
                self.drawn.unmapped += usize::from(!is_guess);
                self.drawn.glyphs.push(Glyph { letter: code.unwrap_or(char::REPLACEMENT_CHARACTER), ..glyph });
            }
        }
    }

    /// Adds a glyph that stands for any number of letters, which share its width.
    fn push(&mut self, glyph: Glyph, letters: &str) {
        let width = (glyph.right - glyph.left) / letters.chars().count() as f32;
        for (index, letter) in letters.chars().enumerate() {
            let left = glyph.left + width * index as f32;
            self.drawn.glyphs.push(Glyph { letter, left, right: left + width, ..glyph });
        }
    }
}

fn advance(glyph: &PositionedGlyph) -> f64 {
    let width = match &**glyph {
        FontGlyph::Outline(outline) => outline.advance_width(),
        FontGlyph::Type3(drawing) => drawing.advance_width(),
    };
    width.map_or(UNITS / 2.0, f64::from)
}

fn axes(transform: Affine) -> (Vec2, Vec2) {
    let [a, b, c, d, ..] = transform.as_coeffs();
    (Vec2::new(a, b), Vec2::new(c, d))
}

fn is_rectangle(path: &BezPath, bounds: Rect) -> bool {
    path.elements().len() <= 6 && path.area().abs() > bounds.area() * 0.99
}

impl<'a> Device<'a> for Sheet {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        let glyphs = run.glyphs();
        let Some(first) = glyphs.first() else { return };
        let (across, up) = axes(props.transform * first.transform());
        let along = across / across.length();
        let height = along.cross(up).abs();
        let mut size = height * UNITS;
        if matches!(**first, FontGlyph::Type3(_)) {
            // Such a font has units of its own choosing, so only its widths tell how large it is.
            let mean = glyphs.iter().map(advance).sum::<f64>() / glyphs.len() as f64;
            size = if (UNITS / 10.0..=UNITS * 2.0).contains(&mean) { size } else { mean * across.length() * 2.0 };
        }
        let (along, size) =
            if along.is_finite() && size.is_finite() { (along, size) } else { (Vec2::new(1.0, 0.0), 0.0) };
        let down = if along.cross(up) > 0.0 { -along.turn_90() } else { along.turn_90() };
        let origin_of = |glyph: &PositionedGlyph| props.transform * glyph.transform().translation().to_point();
        let middle_of = |glyph: &PositionedGlyph| origin_of(glyph) + (along - down) * size * 0.25;
        let (paint, opacity) = self.paint(&props);
        let is_transparent = matches!(mode, DrawMode::Invisible) || opacity < FAINT_OPACITY;
        let may_blend = paint.blends_into(self.ground(middle_of(&glyphs[glyphs.len() / 2])));

        let codes = glyphs.iter().fold(0u64, |sum, glyph| sum.wrapping_mul(31).wrapping_add(glyph.char_code().into()));
        let origin = origin_of(first);
        if self.last_run.is_some_and(|last| last.codes == codes && last.origin.distance(origin) < size * 0.1) {
            if !is_transparent && !may_blend {
                self.reveal_last_run();
            }
            return;
        }
        self.last_run = Some(Run { first_glyph: self.drawn.glyphs.len(), origin, codes });

        let turn = (along.angle() / FRAC_PI_2).round().rem_euclid(4.0) as u8;
        let corner = self.bounds.center().to_vec2();
        let (half_width, half_height) =
            if turn.is_multiple_of(2) { (corner.x, corner.y) } else { (corner.y, corner.x) };
        let is_tiny = size < f64::from(TINY_POINTS) * (corner.x.max(corner.y) * 2.0 / PAGE_POINTS).min(1.0);
        let is_artifact = self.marked.last().is_some_and(|marked| marked.is_artifact);
        let stretch_of = |glyph: &PositionedGlyph| axes(props.transform * glyph.transform()).0.length() / height;
        // A run is in one font, where finding the letter for a code is slow.
        let mut letters = [None; 128];
        for (index, source) in glyphs.iter().enumerate() {
            // A stand-in for a missing font is stretched glyph by glyph, which says nothing of the advance.
            let stretch = stretch_of(source);
            let is_even = |other: f64| (other - stretch).abs() < 1e-4;
            let is_true = is_even(self.last_stretch) || glyphs.get(index + 1).is_some_and(|n| is_even(stretch_of(n)));
            self.last_stretch = stretch;
            let width = advance(source) * height * if is_true { stretch } else { 1.0 };
            let (place, middle) = (origin_of(source).to_vec2() - corner, middle_of(source));
            let hiding = if !self.bounds.contains(middle) {
                Some(Hiding::OffPage)
            } else if is_transparent {
                Some(Hiding::Transparent)
            } else if may_blend && paint.blends_into(self.ground(middle)) {
                Some(Hiding::White)
            } else {
                is_tiny.then_some(Hiding::Tiny)
            };
            let (left, y) = ((place.dot(along) + half_width) as f32, (place.dot(down) + half_height) as f32);
            let size = (size as f32).max(0.01);
            let glyph = Glyph { letter: ' ', left, right: left + width as f32, y, size, turn, hiding, is_artifact };
            self.spell(glyph, source, &mut letters);
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        let bounds = path.control_box();
        match mode {
            DrawMode::Fill(_) | DrawMode::FillAndStroke(..) => {
                // A letter's outline has about this many pieces, and a path may hold a whole line of them.
                self.drawn.small_shapes += path.elements().len() / 12;
                self.fill(props.transform.transform_rect_bbox(bounds), is_rectangle(path, bounds), &props);
            }
            DrawMode::Stroke(pen) if f64::from(pen.line_width) * axes(props.transform).0.length() > THINNEST_GROUND => {
                let reach = f64::from(pen.line_width) / 2.0;
                self.fill(props.transform.transform_rect_bbox(bounds.inflate(reach, reach)), false, &props);
            }
            _ => {}
        }
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        let picture = Rect::new(0.0, 0.0, image.width().into(), image.height().into());
        let area = props.transform.transform_rect_bbox(picture).intersect(self.clip().0);
        self.drawn.picture_cover += area.area() / self.bounds.area();
        self.grounds.push((area, Paint::Unknown));
    }

    fn push_clip_path(&mut self, clip: &ClipPath) {
        let (bounds, (outer, outer_is_rectangle)) = (clip.path.control_box(), self.clip());
        let is_rectangle = is_rectangle(&clip.path, bounds);
        // Text that clips a gradient or a picture is drawn as invisible, and then comes as this path.
        if !is_rectangle && self.last_run.is_some_and(|run| bounds.inflate(10.0, 10.0).contains(run.origin)) {
            self.reveal_last_run();
        }
        self.clips.push((bounds.intersect(outer), is_rectangle && outer_is_rectangle));
    }

    fn pop_clip(&mut self) {
        self.clips.pop();
    }

    fn push_transparency_group(&mut self, opacity: f32, _: Option<SoftMask<'a>>, _: BlendMode) {
        self.opacities.push(opacity * self.opacities.last().unwrap_or(&1.0));
    }

    fn pop_transparency_group(&mut self) {
        self.opacities.pop();
    }

    fn begin_marked_content(&mut self, tag: &[u8], properties: Option<&Dict<'_>>) {
        let replacement = properties.and_then(|properties| properties.get::<PdfString>(b"ActualText"));
        let replacement = replacement.map(|text| text_string(text.as_bytes()));
        self.marked.push(Marked {
            first_glyph: self.drawn.glyphs.len(),
            is_artifact: tag == b"Artifact" || self.marked.last().is_some_and(|outer| outer.is_artifact),
            replacement: replacement.filter(|text| (1..=REPLACEMENT_CHARS).contains(&text.chars().count())),
        });
    }

    fn end_marked_content(&mut self) {
        if let Some(Marked { first_glyph, replacement: Some(letters), .. }) = self.marked.pop()
            && let Some(replaced @ [first, ..]) = self.drawn.glyphs.get(first_glyph..)
            && replaced.len() <= REPLACEMENT_CHARS
        {
            let whole = Glyph { right: replaced.iter().map(|glyph| glyph.right).fold(first.right, f32::max), ..*first };
            self.drawn.glyphs.truncate(first_glyph);
            self.push(whole, &letters);
        }
    }
}
