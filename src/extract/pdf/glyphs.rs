//! Records the glyphs of a page as it is drawn, and whether a person can see each.

use std::f64::consts::FRAC_PI_2;
use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hayro_interpret::font::{Glyph as FontGlyph, GlyphRun, PositionedGlyph};
use hayro_interpret::hayro_cmap::BfString;
use hayro_interpret::{BlendMode, ClipPath, Device, DrawMode, DrawProps, Image, ImageDrawProps, SoftMask};
use hayro_syntax::object::{Dict, Stream, String as PdfString};
use kurbo::{Affine, BezPath, Point, Rect, Shape, Vec2};
use xxhash_rust::xxh3::xxh3_64;

use super::covers::{self, Cover};
use super::glyph::Glyph;
use super::outlines;
use super::strings::text_string;
use super::view::END_TAG;
use crate::look::{FAINT_OPACITY, Paint, TINY_POINTS};
use crate::model::Hiding;

/// Fonts measure in thousandths of their size.
const UNITS: f64 = 1000.0;
/// A thinner shape is a rule, and no ground for text.
const THINNEST_GROUND: f64 = 3.0;
/// A map may draw a million shapes, so only this many of the latest are searched for a glyph's ground.
const GROUNDS_SEARCHED: usize = 1000;
/// Fewer covered letters on a page are a label under a chart's legend, or a word too long for its cell.
const FEWEST_COVERED: usize = 40;
/// A shape of more pieces is a drawing, and costly to test as a cover.
const COVER_PIECES: usize = 40;
/// A letter that is squeezed to less of its width than this is a hairline.
const NARROWEST: f64 = 0.12;
/// Text is pale if no channel of its colour, as it shows on white, is darker.
const PALE: f32 = 140.0;
/// Longer replacement text could say anything, so only that of a ligature or an accent is believed.
const REPLACEMENT_CHARS: usize = 4;
/// The long side of a letter page. On a smaller page, small text is not as tiny.
const PAGE_POINTS: f64 = 792.0;

#[derive(Default)]
pub struct Drawn {
    pub glyphs: Vec<Glyph>,
    /// Glyphs that the file maps to no character.
    pub unmapped: usize,
    pub pictures: Pictures,
    /// The indexes of glyphs that are invisible or under a picture, as those of a scan's text layer are.
    pub unseen: Vec<usize>,
    /// Filled shapes of the size of letters.
    pub small_shapes: usize,
    /// The bounds of filled shapes that may be letters.
    pub outlines: Vec<Rect>,
    /// The parser got to the end of the page's commands.
    pub is_finished: bool,
}

#[derive(Default)]
pub struct Pictures {
    /// The share of the page under them.
    pub cover: f64,
    /// The bounds of them all.
    pub area: Rect,
    /// The most pixels that any has to a point.
    pub density: f64,
    /// Equal for pages that show the same pictures in the same places.
    pub key: u64,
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
    /// The opacity within each group, and whether it is painted without a mask or blending.
    groups: Vec<(f32, bool)>,
    covers: Vec<Cover>,
    /// A form's field scrolls, so what it clips away can still be read.
    has_fields: bool,
    marked: Vec<Marked>,
    last_run: Option<Run>,
    last_stretch: f64,
}

impl Sheet {
    pub fn new(bounds: Rect, has_fields: bool) -> Self {
        let (drawn, grounds, clips, groups, covers, marked, last_run) = Default::default();
        Self { bounds, drawn, grounds, clips, groups, covers, has_fields, marked, last_run, last_stretch: 1.0 }
    }

    pub fn finish(mut self) -> Drawn {
        let Drawn { glyphs, unseen, .. } = &mut self.drawn;
        *unseen = covers::hide(glyphs, self.covers);
        let is_covered = |glyph: &Glyph| glyph.hiding == Some(Hiding::Covered);
        if glyphs.iter().filter(|glyph| is_covered(glyph) && glyph.letter.is_alphabetic()).count() < FEWEST_COVERED {
            glyphs.iter_mut().filter(|glyph| is_covered(glyph)).for_each(|glyph| glyph.hiding = None);
            unseen.clear();
        }
        unseen.extend((0..glyphs.len()).filter(|&index| glyphs[index].hiding == Some(Hiding::Transparent)));
        self.drawn
    }

    fn group(&self) -> (f32, bool) {
        self.groups.last().copied().unwrap_or((1.0, true))
    }

    /// Records something opaque, if nothing around it lets what lies under it show.
    fn cover(&mut self, area: Rect, outline: Option<BezPath>, is_picture: bool) {
        let ((clip, clip_is_rectangle), (opacity, is_plain)) = (self.clip(), self.group());
        let (area, glyphs) = (area.intersect(clip), self.drawn.glyphs.len());
        if glyphs > 0 && clip_is_rectangle && is_plain && opacity > 0.99 && area.size().min_side() >= THINNEST_GROUND {
            // The same run drawn again, on top, is then no mere repeat.
            self.last_run = self.last_run.filter(|run| !area.contains(run.origin));
            self.covers.push(Cover { area, outline, glyphs, is_picture });
        }
    }

    fn clip(&self) -> (Rect, bool) {
        self.clips.last().copied().unwrap_or((self.bounds, true))
    }

    /// The colour, and the opacity with that of the groups around it.
    fn paint(&self, props: &DrawProps) -> (Paint, f32) {
        let hayro_interpret::Paint::Color(colour) = &props.paint else { return (Paint::Unknown, 1.0) };
        let [red, green, blue, alpha] = colour.to_rgba().to_rgba8();
        let opacity = f32::from(alpha) / 255.0 * self.group().0;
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
            let (part, offset) = (Glyph { letter, ..glyph }, width * index as f32);
            // The letters are in the order of reading, so an Arabic ligature starts at its right.
            let left = if part.is_right_to_left() { glyph.right - width - offset } else { glyph.left + offset };
            self.drawn.glyphs.push(Glyph { left, right: left + width, ..part });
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

/// True if the transform keeps edges level and upright.
fn is_square_on(transform: Affine) -> bool {
    <[Vec2; 2]>::from(axes(transform)).iter().all(|axis| (axis.x * axis.y).abs() <= axis.length_squared() * 0.02)
}

fn is_rectangle(path: &BezPath, bounds: Rect) -> bool {
    path.elements().len() <= 6 && path.area().abs() > bounds.area() * 0.99
}

fn has_mask(picture: &Stream) -> bool {
    ["SMask", "Mask", "SMaskInData"].iter().any(|key| picture.dict().contains_key(key))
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
        let ground = self.ground(middle_of(&glyphs[glyphs.len() / 2]));
        let may_blend = paint.blends_into(ground);
        let is_light = |channel: &u8| 255.0 - f32::from(255 - channel) * opacity > PALE;
        let is_pale = ground == Paint::WHITE && matches!(paint, Paint::Rgb(colour) if colour.iter().all(is_light));
        let is_slanted = along.x.abs().min(along.y.abs()) > 0.15;
        let clip = if self.has_fields { self.bounds } else { self.clip().0 };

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
            let is_narrow = stretch < NARROWEST && advance(source) > 0.0;
            let width = advance(source) * height * if is_true || is_narrow { stretch } else { 1.0 };
            let (place, middle) = (origin_of(source).to_vec2() - corner, middle_of(source));
            let hiding = if !self.bounds.contains(middle) {
                Some(Hiding::OffPage)
            } else if is_transparent {
                Some(Hiding::Transparent)
            } else if may_blend && paint.blends_into(self.ground(middle)) {
                Some(Hiding::White)
            } else if is_tiny || is_narrow {
                Some(Hiding::Tiny)
            } else {
                (!clip.contains(middle)).then_some(Hiding::Covered)
            };
            let (left, y) = ((place.dot(along) + half_width) as f32, (place.dot(down) + half_height) as f32);
            let size = (size as f32).max(0.01);
            let (right, place) = (left + width as f32, [middle.x as f32, middle.y as f32]);
            let glyph =
                Glyph { letter: ' ', left, right, y, size, place, turn, hiding, is_artifact, is_slanted, is_pale };
            self.spell(glyph, source, &mut letters);
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        let bounds = path.control_box();
        match mode {
            DrawMode::Fill(_) | DrawMode::FillAndStroke(..) => {
                // A letter's outline has about this many pieces, and a path may hold a whole line of them.
                self.drawn.small_shapes += path.elements().len() / 12;
                outlines::collect(path, props.transform, self.clip().0, &mut self.drawn.outlines);
                let (area, is_rectangle) = (props.transform.transform_rect_bbox(bounds), is_rectangle(path, bounds));
                self.fill(area, is_rectangle, &props);
                if path.elements().len() <= COVER_PIECES && matches!(self.paint(&props), (Paint::Rgb(_), 0.99..)) {
                    let fills_area = is_rectangle && is_square_on(props.transform);
                    self.cover(area, (!fills_area).then(|| covers::closed(&(props.transform * path))), false);
                }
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
        self.grounds.push((area, Paint::Unknown));
        if !area.is_finite() || area.is_zero_area() {
            return;
        }
        let stream = match &image {
            Image::Stencil(stencil) => stencil.stream(),
            Image::Raster(raster) => raster.stream(),
        };
        let pictures = &mut self.drawn.pictures;
        pictures.area = if pictures.cover > 0.0 { pictures.area.union(area) } else { area };
        pictures.cover += area.area() / self.bounds.area();
        pictures.density = pictures.density.max(props.transform.determinant().abs().sqrt().recip());
        // A picture within the content has no number, and is told by its data.
        let data = if stream.dict().obj_id().is_none() { xxh3_64(&stream.raw_data()) } else { 0 };
        let place = (props.transform.as_coeffs().map(f64::to_bits), area.area().to_bits());
        pictures.key = FixedState::default().hash_one((pictures.key, stream.obj_id(), data, place));
        let is_plain = props.soft_mask.is_none() && props.blend_mode == BlendMode::Normal;
        if matches!(image, Image::Raster(_)) && !has_mask(stream) && is_plain && is_square_on(props.transform) {
            self.cover(area, None, true);
        }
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

    fn push_transparency_group(&mut self, opacity: f32, mask: Option<SoftMask<'a>>, blend: BlendMode) {
        let (outer, is_plain) = self.group();
        self.groups.push((opacity * outer, is_plain && mask.is_none() && blend == BlendMode::Normal));
    }

    fn pop_transparency_group(&mut self) {
        self.groups.pop();
    }

    fn begin_marked_content(&mut self, tag: &[u8], properties: Option<&Dict<'_>>) {
        self.drawn.is_finished |= tag == END_TAG;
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
            let left = replaced.iter().map(|glyph| glyph.left).fold(first.left, f32::min);
            let whole =
                Glyph { left, right: replaced.iter().map(|glyph| glyph.right).fold(first.right, f32::max), ..*first };
            self.drawn.glyphs.truncate(first_glyph);
            self.push(whole, &letters);
        }
    }
}
