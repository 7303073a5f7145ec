//! Draws a page, or a part of it, on a device.

use hayro_interpret::{
    Context, Device, InterpreterCache, InterpreterSettings, RenderContent, TransformExt, interpret, interpret_page,
};
use hayro_syntax::content::TypedIter;
use hayro_syntax::page::Page;
use kurbo::{Affine, Rect};

use super::canvas::Canvas;

/// Tesseract takes no image with a longer side.
const LONGEST_SIDE: f64 = 30_000.0;
/// Marks content after a page's own. The parser stops at a bad token without a word, and then never meets it.
pub const END_TAG: &[u8] = b"CorpusdEnd";

/// Keeps the fonts that pages share.
pub struct Viewer<'a> {
    cache: InterpreterCache<'a>,
    settings: InterpreterSettings,
}

impl<'a> Viewer<'a> {
    pub fn new() -> Self {
        let settings = InterpreterSettings { render_content: RenderContent::ANNOTATIONS, ..Default::default() };
        Self { cache: InterpreterCache::new(), settings }
    }

    pub fn draw(&self, page: &'a Page<'a>, area: Rect, scale: f64, device: &mut impl Device<'a>) {
        let view = Affine::scale(scale) * Affine::translate(-area.origin().to_vec2());
        let (transform, bounds) = (view * page.initial_transform(true).to_kurbo(), view.transform_rect_bbox(area));
        let mut context = Context::new(transform, bounds, &self.cache, page.xref(), self.settings.clone());
        let content = [page.page_stream().unwrap_or_default(), b"\n/", END_TAG, b" BMC EMC"].concat();
        interpret(TypedIter::new(&content), page.resources(), &mut context, device);
        interpret_page(page, &mut context, device);
    }

    /// The pictures in `area`, and the pixels to a point that they got: `scale`, unless that makes too many.
    pub fn paint(&self, page: &'a Page<'a>, area: Rect, scale: f64, most_pixels: f64, is_scan: bool) -> (Canvas, f64) {
        let scale = scale.min((most_pixels / area.area()).sqrt()).min(LONGEST_SIDE / area.size().max_side());
        let size = (area.size() * scale).ceil();
        let mut canvas = Canvas::new(size.width as usize, size.height as usize, scale, is_scan);
        self.draw(page, area, scale, &mut canvas);
        (canvas, scale)
    }
}
