//! Reads a page's glyphs, glances at its pictures, and says whether it shows more than it holds.

use foldhash::HashMap;
use hayro_syntax::page::Page as PdfPage;
use kurbo::Rect;

use super::damage::Inspector;
use super::fields::{self, Answer};
use super::glyphs::{Pictures, Sheet};
use super::view::Viewer;
use super::{layer, lines};
use crate::matching::text::is_language;
use crate::model::Figure;
use crate::ocr::Glance;
use crate::page::Page;

/// A page with fewer letters holds a stamp, a header or a caption at most.
const FEW_LETTERS: usize = 120;
/// Enough text to tell language from the output of a broken font.
const SAMPLE_BYTES: usize = 800;
/// A page whose pictures cover this share, or that has this many small shapes, may show text that it does not hold.
const SCAN_COVER: f64 = 0.35;
const OUTLINED_SHAPES: usize = 300;
/// An upright page that pictures all but fill is a scan even under a few typed lines, such as a library's notice.
const FULL_COVER: f64 = 0.7;
const NOTICE_LETTERS: usize = 500;
/// Pictures of less than 3 cm² in all hold no sentence. In square points.
const LEAST_PICTURE_AREA: f64 = 2400.0;
/// The smallest legible print shows its letters apart at this many pixels to a point.
const GLANCE_SCALE: f64 = 2.5;
const GLANCE_PIXELS: f64 = 2.5e6;

pub struct Survey {
    pub own: Page,
    pub need: Need,
    pub pictures: Pictures,
    /// Each with its size in square centimetres.
    pub figures: Vec<(Figure, f32)>,
    pub answers: Vec<Answer>,
    pub is_damaged: bool,
}

/// Why a page's glyphs may not be all that it shows.
#[derive(Clone, Copy)]
pub struct Need {
    /// A scanner already read the page, and laid its text unseen over the picture.
    pub has_layer: bool,
    pub is_scan: bool,
    pub is_outlined: bool,
    pub is_garbled: bool,
    pub has_picture_of_text: bool,
}

/// What was seen in a page's pictures.
#[derive(Clone, Default)]
struct Seen {
    /// Its lines of print are placed in points.
    glance: Glance,
    figures: Vec<(Figure, f32)>,
    is_damaged: bool,
}

pub struct Surveyor<'a> {
    viewer: Viewer<'a>,
    inspector: Inspector,
    /// What was seen in each arrangement of pictures, since letterheads repeat.
    glances: HashMap<(u64, bool), Seen>,
}

impl<'a> Surveyor<'a> {
    pub fn new() -> Self {
        Self { viewer: Viewer::new(), inspector: Inspector::default(), glances: HashMap::default() }
    }

    pub fn survey(&mut self, source: &'a PdfPage<'a>) -> Survey {
        let (width, height) = source.render_dimensions();
        let (bounds, answers) = (Rect::new(0.0, 0.0, width.into(), height.into()), fields::answers(source));
        let mut sheet = Sheet::new(bounds, !answers.is_empty());
        self.viewer.draw(source, bounds, 1.0, &mut sheet);
        let mut drawn = sheet.finish();

        let letters = drawn.glyphs.iter().filter(|glyph| glyph.hiding.is_none()).count();
        let is_full = height > width && drawn.pictures.cover > FULL_COVER;
        let is_bare = letters <= FEW_LETTERS;
        let may_be_scan = is_bare && drawn.pictures.cover > SCAN_COVER || is_full && letters <= NOTICE_LETTERS;
        let is_only_copy = may_be_scan && drawn.unseen.is_empty();
        let Seen { glance, mut figures, is_damaged: has_damaged_picture } =
            self.glance(source, &drawn.pictures, bounds, is_only_copy);
        let has_layer = layer::reveal(&mut drawn, &glance);
        let unread = layer::without_glyphs(glance, &drawn.glyphs);
        let outlined = layer::without_glyphs(Glance::at_shapes(&drawn.outlines), &drawn.glyphs);
        let has_unmapped = drawn.unmapped * 2 > drawn.glyphs.len().max(FEW_LETTERS);
        let own = lines::page(drawn.glyphs, width, height);
        let need = Need {
            has_layer,
            is_scan: may_be_scan && !has_layer && (unread.shows_prose() || unread.may_be_writing(is_full)),
            is_outlined: is_bare && !has_layer && drawn.small_shapes > OUTLINED_SHAPES || outlined.shows_paragraph(),
            is_garbled: has_unmapped || !reads_as_language(&own) || has_layer && layer::is_gibberish(&own),
            has_picture_of_text: unread.shows_prose(),
        };
        let is_damaged = has_damaged_picture || self.inspector.is_damaged(source, drawn.is_finished);
        figures.retain(|_| !(is_full || has_layer));
        Survey { own, need, pictures: drawn.pictures, figures, answers, is_damaged }
    }

    fn glance(&mut self, page: &'a PdfPage<'a>, pictures: &Pictures, bounds: Rect, is_scan: bool) -> Seen {
        if pictures.cover * bounds.area() < LEAST_PICTURE_AREA {
            return Default::default();
        }
        if let Some(known) = self.glances.get(&(pictures.key, is_scan)) {
            return known.clone();
        }
        let (canvas, scale) =
            self.viewer.paint(page, pictures.area, pictures.density.clamp(1.0, GLANCE_SCALE), GLANCE_PIXELS, is_scan);
        let mut glance = Glance::at(&canvas.picture);
        for line in &mut glance.lines {
            line.area = line.area.scale_from_origin(1.0 / scale) + pictures.area.origin().to_vec2();
        }
        let seen = Seen { glance, figures: canvas.figures, is_damaged: canvas.is_damaged };
        self.glances.insert((pictures.key, is_scan), seen.clone());
        seen
    }
}

/// Judging words takes time, so the whole page is judged only if a sample of its lines fails.
fn reads_as_language(page: &Page) -> bool {
    let passes =
        |step| is_language(&page.lines.iter().step_by(step).map(|line| &*line.text).collect::<Vec<_>>().join("\n"));
    passes(1 + page.length() / SAMPLE_BYTES) || passes(1)
}
