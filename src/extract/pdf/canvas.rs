//! Paints a page's pictures, and nothing else of it, into one grey image.

use hayro_interpret::font::GlyphRun;
use hayro_interpret::{
    BlendMode, ClipPath, Device, DrawMode, DrawProps, Image, ImageData, ImageDrawProps, LumaData, SoftMask,
};
use kurbo::{Affine, BezPath, Point, Rect, Vec2};

use super::damage;
use crate::figures::LEAST_AREA;
use crate::model::Figure;
use crate::ocr::Grey;

const POINTS_A_CM: f64 = 72.0 / 2.54;
/// A page with more large pictures is a collage.
const FIGURES_A_PAGE: usize = 12;

pub struct Canvas {
    pub picture: Grey,
    /// The pictures that may be figures, each with its size in square centimetres.
    pub figures: Vec<(Figure, f32)>,
    /// In pixels to a point.
    scale: f64,
    /// A picture could not be decoded, or not all of it.
    pub is_damaged: bool,
    /// The decoder fills in what it cannot read of a JPEG, and only a scan is worth decoding twice to find out.
    is_scan: bool,
    clips: Vec<Rect>,
}

impl Canvas {
    pub fn new(width: usize, height: usize, scale: f64, is_scan: bool) -> Self {
        let clips = vec![Rect::new(0.0, 0.0, width as f64, height as f64)];
        Self { picture: Grey::white(width, height), figures: Vec::new(), scale, is_damaged: false, is_scan, clips }
    }

    fn clip(&self) -> Rect {
        self.clips.last().copied().unwrap_or_default()
    }

    /// `place` maps the unit square to the canvas. Without `shades` the paint is black.
    fn paint(&mut self, place: Affine, shades: Option<Grey>, opacity: Option<Grey>) {
        let area = place.transform_rect_bbox(Rect::new(0.0, 0.0, 1.0, 1.0)).round().intersect(self.clip());
        let (inverse, width) = (place.inverse(), self.picture.width);
        let (left, right) = (area.x0 as usize, width.min(area.x1 as usize));
        let [step_x, step_y, ..] = inverse.as_coeffs();
        let step = Vec2::new(step_x, step_y);
        let [mut shades, mut opacity] = [shades, opacity].map(|part| part.map(|part| Sampler::new(part, place)));
        for y in area.y0 as usize..self.picture.height.min(area.y1 as usize) {
            let start = inverse * Point::new(left as f64 + 0.5, y as f64 + 0.5);
            let row = self.picture.pixels.get_mut(y * width + left..y * width + right).unwrap_or_default();
            let is_inside = |x: &usize| {
                let Point { x: u, y: v } = start + step * *x as f64;
                (0.0..=1.0).contains(&u) && (0.0..=1.0).contains(&v)
            };
            let Some(first) = (0..row.len()).find(is_inside) else { continue };
            let count = (first..row.len()).rfind(is_inside).map_or(0, |last| last + 1 - first);
            let (row, start) = (&mut row[first..first + count], start + step * first as f64);
            let [shades, opacity] =
                [&mut shades, &mut opacity].map(|part| Some(part.as_mut()?.row(start, step, count)));
            match (shades, opacity) {
                (Some(shades), None) => row.copy_from_slice(shades),
                (Some(shades), Some(opacity)) => {
                    let over = shades.iter().zip(opacity);
                    row.iter_mut()
                        .zip(over)
                        .for_each(|(pixel, (&shade, &opacity))| *pixel = blend(*pixel, shade, opacity));
                }
                (None, opacity) => {
                    let over = opacity.unwrap_or_default();
                    row.iter_mut().zip(over).for_each(|(pixel, &opacity)| *pixel = blend(*pixel, 0, opacity));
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
    row: Vec<u8>,
}

impl Sampler {
    fn new(picture: Grey, place: Affine) -> Self {
        let [a, b, c, d, ..] = place.as_coeffs();
        let ratio = (picture.width as f64 / a.hypot(b)).min(picture.height as f64 / c.hypot(d));
        let picture = if ratio >= 2.0 { picture.shrunk(ratio as usize) } else { picture };
        Self { picture, is_enlarged: ratio < 0.9, row: Vec::new() }
    }

    /// The shades at `count` points of the unit square. It steps in whole numbers, which is far quicker than floats.
    fn row(&mut self, start: Point, step: Vec2, count: usize) -> &[u8] {
        const FRACTION_BITS: u32 = 24;
        let Grey { width, height, ref pixels } = self.picture;
        let fixed = |pixels: f64| (pixels * f64::from(1 << FRACTION_BITS)) as i64;
        // Between two pixels, places count from the middle of the first one.
        let origin = if self.is_enlarged { 0.5 } else { 0.0 };
        let along = |start: f64, step: f64, size: usize| {
            let (first, step) = (fixed(start * size as f64 - origin), fixed(step * size as f64));
            let place = move |number: usize| first.wrapping_add(step.wrapping_mul(number as i64)).max(0) as usize;
            (0..count)
                .map(place)
                .map(move |at| ((at >> FRACTION_BITS).min(size - 1), (at >> (FRACTION_BITS - 8)) as u8))
        };
        let (across, mut down) = (along(start.x, step.x, width), along(start.y, step.y, height));
        let line = |y: usize| &pixels[y.min(height - 1) * width..][..width];
        let smooth = |line: &[u8], (x, share): (usize, u8)| blend(line[x], line[(x + 1).min(width - 1)], share);
        self.row.clear();
        match (step.y == 0.0, self.is_enlarged) {
            (true, false) => {
                let line = line(down.next().map_or(0, |(y, _)| y));
                self.row.extend(across.map(|(x, _)| line[x]));
            }
            (false, false) => self.row.extend(across.zip(down).map(|((x, _), (y, _))| pixels[y * width + x])),
            (_, true) => {
                let shade = |(x, (y, share))| blend(smooth(line(y), x), smooth(line(y + 1), x), share);
                self.row.extend(across.zip(down).map(shade));
            }
        }
        &self.row
    }
}

/// What is see-through lies on white.
fn figure(shades: &Grey, opacity: Option<&Grey>) -> Option<Figure> {
    let Some(opacity) = opacity.filter(|opacity| opacity.pixels.len() == shades.pixels.len()) else {
        return shades.to_figure();
    };
    let pixels = shades.pixels.iter().zip(&opacity.pixels).map(|(&shade, &opacity)| blend(u8::MAX, shade, opacity));
    Grey::new(shades.width, shades.height, pixels.collect())?.to_figure()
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
                        ImageData::Rgb(rgb) => Grey::from_samples(rgb.width as usize, rgb.height as usize, rgb.data),
                    };
                };
                raster.with_rgba(keep, size);
                shades.is_some()
                    && damage::is_sound(raster.stream())
                    && !(self.is_scan && damage::is_bad_jpeg(raster.stream()))
            }
        };
        self.is_damaged |= !is_sound;
        let area = (place.determinant().abs() / (self.scale * POINTS_A_CM).powi(2)) as f32;
        if let Some(shades) = shades.as_ref().filter(|_| area >= LEAST_AREA && self.figures.len() < FIGURES_A_PAGE) {
            self.figures.extend(figure(shades, opacity.as_ref()).map(|figure| (figure, area)));
        }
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
