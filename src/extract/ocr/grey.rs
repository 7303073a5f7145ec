//! A picture in shades of grey: decoded, shrunk, turned, and written out for Tesseract.

use zune_jpeg::JpegDecoder;
use zune_png::PngDecoder;
use zune_png::zune_core::bytestream::ZCursor;
use zune_png::zune_core::colorspace::ColorSpace;
use zune_png::zune_core::options::DecoderOptions;

use crate::matching::exhibits::figures;
use crate::model::Figure;

/// A larger picture is left to Tesseract, so that a small file cannot take the reader's memory.
pub const MOST_PIXELS: usize = 1 << 26;

/// Of red, green and blue, as JPEG weighs them, so that a picture has the same shades in every format.
#[inline(always)]
pub fn brightness(colour: &[u8]) -> u8 {
    ((77 * colour[0] as u16 + 150 * colour[1] as u16 + 29 * colour[2] as u16) >> 8) as u8
}

#[derive(Clone)]
pub struct Grey {
    pub width: usize,
    pub height: usize,
    /// Row by row, with 0 for black.
    pub pixels: Vec<u8>,
}

impl Grey {
    pub fn white(width: usize, height: usize) -> Self {
        Self { width, height, pixels: vec![u8::MAX; width * height] }
    }

    /// Nothing if the picture is empty or has too few pixels for its size.
    pub fn new(width: usize, height: usize, mut pixels: Vec<u8>) -> Option<Self> {
        let count = width.checked_mul(height).filter(|count| (1..=pixels.len()).contains(count))?;
        pixels.truncate(count);
        Some(Self { width, height, pixels })
    }

    /// Whether only damage or its size could keep `decode` from reading a picture.
    pub fn can_decode(file: &[u8]) -> bool {
        matches!(file, [0x89, b'P', ..] | [0xff, 0xd8, ..])
    }

    /// Reads PNG, JPEG, and the PGM that Ghostscript writes.
    pub fn decode(file: &[u8]) -> Option<Self> {
        match file {
            [0x89, b'P', ..] => Self::from_png(file),
            [0xff, 0xd8, ..] => Self::from_jpeg(file),
            [b'P', b'5', ..] => Self::from_pgm(file),
            _ => None,
        }
    }

    fn from_png(file: &[u8]) -> Option<Self> {
        let options = DecoderOptions::default().png_set_strip_to_8bit(true);
        let mut decoder = PngDecoder::new_with_options(ZCursor::new(file), options);
        decoder.decode_headers().ok()?;
        let (width, height) = decoder.dimensions().filter(|(width, height)| width * height <= MOST_PIXELS)?;
        let samples = decoder.decode_raw().ok()?;
        Self::from_samples(width, height, samples)
    }

    fn from_jpeg(file: &[u8]) -> Option<Self> {
        let options = DecoderOptions::default().jpeg_set_out_colorspace(ColorSpace::Luma);
        let mut decoder = JpegDecoder::new_with_options(ZCursor::new(file), options);
        decoder.decode_headers().ok()?;
        let (width, height) = decoder.dimensions().filter(|(width, height)| width * height <= MOST_PIXELS)?;
        Self::from_samples(width, height, decoder.decode().ok()?)
    }

    fn from_pgm(file: &[u8]) -> Option<Self> {
        let sizes = file.split(|&byte| byte == b'\n').skip(1).find(|line| !line.starts_with(b"#"))?;
        let (width, height) = str::from_utf8(sizes).ok()?.split_once(' ')?;
        let (width, height): (usize, usize) = (width.parse().ok()?, height.parse().ok()?);
        Self::new(width, height, file[file.len().checked_sub(width.checked_mul(height)?)?..].to_vec())
    }

    /// Grey or RGB, with or without opacity. What is see-through lies on white.
    pub fn from_samples(width: usize, height: usize, samples: Vec<u8>) -> Option<Self> {
        let on_white = |grey: u8, alpha: u8| 255 - (u16::from(255 - grey) * u16::from(alpha) / 255) as u8;
        let pixels = match samples.len().checked_div(width * height)? {
            1 => samples,
            2 => samples.chunks_exact(2).map(|pixel| on_white(pixel[0], pixel[1])).collect(),
            3 => samples.chunks_exact(3).map(brightness).collect(),
            4 => samples.chunks_exact(4).map(|pixel| on_white(brightness(pixel), pixel[3])).collect(),
            _ => return None,
        };
        Self::new(width, height, pixels)
    }

    /// Nothing if it shows nothing.
    pub fn to_figure(&self) -> Option<Figure> {
        figures::of_picture(self.width, self.height, &self.pixels)
    }

    pub fn to_pgm(&self) -> Vec<u8> {
        [format!("P5\n{} {}\n255\n", self.width, self.height).as_bytes(), &self.pixels].concat()
    }

    /// Each square of `factor` pixels a side becomes their mean.
    pub fn shrunk(&self, factor: usize) -> Self {
        let factor = factor.min(self.width).min(self.height).clamp(1, 1024);
        let (width, height) = (self.width / factor, self.height / factor);
        let (mut pixels, mut sums) = (Vec::with_capacity(width * height), vec![0u32; self.width]);
        for band in self.pixels.chunks_exact((self.width * factor).max(1)) {
            sums.fill(0);
            for row in band.chunks_exact(self.width) {
                sums.iter_mut().zip(row).for_each(|(sum, &pixel)| *sum += u32::from(pixel));
            }
            let mean = |square: &[u32]| (square.iter().sum::<u32>() / (factor * factor) as u32) as u8;
            pixels.extend(sums.chunks_exact(factor).map(mean));
        }
        Self { width, height, pixels }
    }

    /// Turned clockwise by up to three quarters.
    pub fn turned(&self, quarters: u8) -> Self {
        let mut turned = self.clone();
        if quarters % 2 == 1 {
            let column = |x| (0..self.height).rev().map(move |y| self.pixels[y * self.width + x]);
            turned =
                Self { width: self.height, height: self.width, pixels: (0..self.width).flat_map(column).collect() };
        }
        if quarters >= 2 {
            turned.pixels.reverse();
        }
        turned
    }
}
