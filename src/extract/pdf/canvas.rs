//! Paints a page's pictures, and nothing else of it, into one grey image.

use hayro_interpret::font::GlyphRun;
use hayro_interpret::{
    BlendMode, ClipPath, Device, DrawMode, DrawProps, Image, ImageData, ImageDrawProps, LumaData, SoftMask,
};
use kurbo::{Affine, BezPath, Point, Rect, Vec2};

use super::damage;
use crate::extract::ocr::Grey;

pub struct Canvas {
    pub picture: Grey,
    /// A picture could not be decoded, or not all of it.
    pub is_damaged: bool,
    /// The decoder fills in what it cannot read of a JPEG, and only a scan is worth decoding twice to find out.
    is_scan: bool,
    clips: Vec<Rect>,
}

impl Canvas {
    pub fn new(width: usize, height: usize, is_scan: bool) -> Self {
        let clips = vec![Rect::new(0.0, 0.0, width as f64, height as f64)];
        Self { picture: Grey::white(width, height), is_damaged: false, is_scan, clips }
    }

    fn clip(&self) -> Rect {
        self.clips.last().copied().unwrap_or_default()
    }

    /// `place` maps the unit square to the canvas. Without `shades` the paint is black.
    fn paint(&mut self, place: Affine, shades: Option<Grey>, opacity: Option<Grey>) {
        let area = place.transform_rect_bbox(Rect::new(0.0, 0.0, 1.0, 1.0)).round().intersect(self.clip());
        let (shades, opacity) = (shades.map(|s| Sampler::new(s, place)), opacity.map(|o| Sampler::new(o, place)));
        let (inverse, width) = (place.inverse(), self.picture.width);
        let [step_x, step_y, ..] = inverse.as_coeffs();
        let (left, right) = (area.x0 as usize, width.min(area.x1 as usize));
        for y in area.y0 as usize..self.picture.height.min(area.y1 as usize) {
            let Point { x: mut u, y: mut v } = inverse * Point::new(left as f64 - 0.5, y as f64 + 0.5);
            for pixel in self.picture.pixels.get_mut(y * width + left..y * width + right).unwrap_or_default() {
                (u, v) = (u + step_x, v + step_y);
                if (0.0..=1.0).contains(&u) && (0.0..=1.0).contains(&v) {
                    let shade = if let Some(shades) = &shades { shades.at(u, v) } else { 0 };
                    *pixel = match &opacity {
                        Some(opacity) => blend(*pixel, shade, opacity.at(u, v)),
                        None => shade,
                    };
                }
            }
        }
    }
}

fn blend(under: u8, over: u8, opacity: u8) -> u8 {
    ((u32::from(over) * u32::from(opacity) + u32::from(under) * u32::from(255 - opacity)) / 255) as u8
}

/// A picture at about the size at which it is painted.
struct Sampler {
    picture: Grey,
    /// Enlarged print needs smooth edges for OCR.
    is_enlarged: bool,
}

impl Sampler {
    fn new(picture: Grey, place: Affine) -> Self {
        let [a, b, c, d, ..] = place.as_coeffs();
        let ratio = (picture.width as f64 / a.hypot(b)).min(picture.height as f64 / c.hypot(d));
        Self { picture: if ratio >= 2.0 { picture.shrunk(ratio as usize) } else { picture }, is_enlarged: ratio < 0.9 }
    }

    /// Floats are cast by way of `u32`, which is quicker than a cast to `usize`.
    #[inline(always)]
    fn at(&self, u: f64, v: f64) -> u8 {
        let Grey { width, height, ref pixels } = self.picture;
        let (x, y) = (u * width as f64, v * height as f64);
        if !self.is_enlarged {
            return pixels[(y as u32 as usize).min(height - 1) * width + (x as u32 as usize).min(width - 1)];
        }
        // In 256ths of a pixel, from the middle of the first one.
        let (x, y) = (((x - 0.5) * 256.0) as u32 as usize, ((y - 0.5) * 256.0) as u32 as usize);
        let (left, top) = ((x >> 8).min(width - 1), (y >> 8).min(height - 1));
        let (right, bottom) = ((left + 1).min(width - 1), (top + 1).min(height - 1));
        let row = |y: usize| blend(pixels[y * width + left], pixels[y * width + right], x as u8);
        blend(row(top), row(bottom), y as u8)
    }
}

fn grey(luma: LumaData) -> Option<Grey> {
    Grey::new(luma.width as usize, luma.height as usize, luma.data)
}

impl<'a> Device<'a> for Canvas {
    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        let place = props.transform * Affine::scale_non_uniform(image.width().into(), image.height().into());
        let [a, b, c, d, ..] = place.as_coeffs();
        let size = Some((Vec2::new(a, b).length().max(1.0) as u32, Vec2::new(c, d).length().max(1.0) as u32));
        let (mut shades, mut opacity) = (None, None);
        let is_sound = match &image {
            Image::Stencil(stencil) => {
                stencil.with_stencil(|mask, _| opacity = grey(mask), size);
                opacity.is_some() && damage::is_sound(stencil.stream())
            }
            Image::Raster(raster) => {
                let keep = |picture, alpha: Option<LumaData>| {
                    opacity = alpha.and_then(grey);
                    shades = match picture {
                        ImageData::Luma(luma) => grey(luma),
                        ImageData::Rgb(rgb) => {
                            let green = rgb.data.chunks_exact(3).map(|pixel| pixel[1]).collect();
                            Grey::new(rgb.width as usize, rgb.height as usize, green)
                        }
                    };
                };
                raster.with_rgba(keep, size);
                shades.is_some()
                    && damage::is_sound(raster.stream())
                    && !(self.is_scan && damage::is_bad_jpeg(raster.stream()))
            }
        };
        self.is_damaged |= !is_sound;
        // White letters on a see-through ground are meant for a dark page, which is not painted here.
        if opacity.is_some() && shades.as_ref().is_some_and(|shades| shades.pixels.iter().all(|shade| *shade > 230)) {
            shades = None;
        }
        if shades.is_some() || opacity.is_some() {
            self.paint(place, shades, opacity);
        }
    }

    fn push_clip_path(&mut self, clip: &ClipPath) {
        self.clips.push(clip.path.control_box().intersect(self.clip()));
    }

    fn pop_clip(&mut self) {
        self.clips.truncate(self.clips.len().max(2) - 1);
    }

    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'a>, _: &DrawMode) {}
    fn draw_glyph_run(&mut self, _: &GlyphRun<'_, 'a>, _: DrawProps<'a>, _: &DrawMode) {}
    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'a>>, _: BlendMode) {}
    fn pop_transparency_group(&mut self) {}
}
