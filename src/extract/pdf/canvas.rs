//! Paints a page's pictures into one grey image, so that scans can be read without Ghostscript.

use hayro_interpret::font::GlyphRun;
use hayro_interpret::{BlendMode, ClipPath, Device, DrawMode, DrawProps, Image, ImageData, ImageDrawProps, SoftMask};
use kurbo::{Affine, BezPath, Point, Rect};

pub struct Canvas {
    width: usize,
    height: usize,
    pixels: Vec<u8>,
    is_painted: bool,
}

impl Canvas {
    pub fn new(width: usize, height: usize) -> Self {
        Self { width, height, pixels: vec![u8::MAX; width * height], is_painted: false }
    }

    /// Nothing if no picture could be decoded.
    pub fn into_pgm(self) -> Option<Vec<u8>> {
        self.is_painted.then(|| [format!("P5 {} {} 255\n", self.width, self.height).into_bytes(), self.pixels].concat())
    }

    /// `grey` gives a picture's pixel by its index. The darker paint wins, which suits ink on paper.
    fn paint(&mut self, transform: Affine, (width, height): (u32, u32), grey: impl Fn(usize) -> Option<u8>) {
        let picture = Rect::new(0.0, 0.0, width.into(), height.into());
        let (area, inverse) = (transform.transform_rect_bbox(picture), transform.inverse());
        for y in area.y0 as usize..self.height.min(area.y1 as usize) {
            for x in area.x0 as usize..self.width.min(area.x1 as usize) {
                let source = inverse * Point::new(x as f64 + 0.5, y as f64 + 0.5);
                if picture.contains(source)
                    && let Some(grey) = grey(source.y as usize * width as usize + source.x as usize)
                {
                    let pixel = &mut self.pixels[y * self.width + x];
                    *pixel = grey.min(*pixel);
                }
            }
        }
        self.is_painted = true;
    }
}

impl<'a> Device<'a> for Canvas {
    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        let scaled = |(x, y): (f32, f32)| props.transform * Affine::scale_non_uniform(x.into(), y.into());
        match image {
            Image::Stencil(stencil) => stencil.with_stencil(
                |mask, _| {
                    let ink = |at: usize| mask.data.get(at).map(|cover| u8::MAX - cover);
                    self.paint(scaled(mask.scale_factors), (mask.width, mask.height), ink);
                },
                None,
            ),
            Image::Raster(raster) => raster.with_rgba(
                |picture, _| {
                    let grey = |at: usize| match &picture {
                        ImageData::Luma(luma) => luma.data.get(at).copied(),
                        ImageData::Rgb(rgb) => rgb.data.get(at * 3 + 1).copied(),
                    };
                    self.paint(scaled(picture.scale_factors()), (picture.width(), picture.height()), grey);
                },
                None,
            ),
        }
    }

    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'a>, _: &DrawMode) {}
    fn draw_glyph_run(&mut self, _: &GlyphRun<'_, 'a>, _: DrawProps<'a>, _: &DrawMode) {}
    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn pop_clip(&mut self) {}
    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'a>>, _: BlendMode) {}
    fn pop_transparency_group(&mut self) {}
}
