//! Completes a page by OCR where its glyphs are not what a person sees.

use hayro_syntax::page::Page as PdfPage;

use super::glyphs::Pictures;
use super::survey::{Need, Survey};
use super::view::Viewer;
use super::{fields, layer};
use crate::model::Figure;
use crate::ocr::{self, Obstacle, Seat, Tools};
use crate::page::Page;

/// Tesseract is at its best at 300 dots an inch, which gives an A4 page this many.
const SCAN_PIXELS: f32 = 3500.0;
/// The most pixels that pictures are painted in: those of a page at that resolution.
const OCR_PIXELS: f64 = 9e6;
/// A text layer that lies on the lines of its scan is compared with OCR on one page in this many.
const LAYER_SAMPLE: usize = 8;

pub struct PageReader<'a> {
    viewer: Viewer<'a>,
    file: &'a [u8],
    layered_pages: usize,
    has_false_layer: bool,
}

impl<'a> PageReader<'a> {
    pub fn new(file: &'a [u8]) -> Self {
        Self { viewer: Viewer::new(), file, layered_pages: 0, has_false_layer: false }
    }

    pub fn read(&mut self, survey: Survey, source: &'a PdfPage<'a>, number: usize, tools: &mut Tools) -> Page {
        let mut page = self.complete(survey.own, survey.need, source, number, &survey.pictures, tools);
        fields::add(&mut page, &survey.answers);
        let is_cover = number == 1 && !page.lines.iter().any(|line| line.text.contains(". "));
        let seat = if is_cover { Seat::Opening } else { Seat::Body };
        let figures = survey.figures.into_iter().filter(|(_, area)| seat.holds_figure(*area));
        page.figures = figures.map(|(figure, _)| Figure { page: number as u32, ..figure }).collect();
        if survey.is_damaged {
            page.unread = Page::damaged().unread;
        }
        page
    }

    /// Adds to the page's own text, or replaces it, by OCR.
    fn complete(
        &mut self,
        mut own: Page,
        need: Need,
        source: &'a PdfPage<'a>,
        number: usize,
        pictures: &Pictures,
        tools: &mut Tools,
    ) -> Page {
        let is_garbled = need.is_garbled;
        let is_sampled = need.has_layer && (self.has_false_layer || self.layered_pages.is_multiple_of(LAYER_SAMPLE));
        self.layered_pages += usize::from(need.has_layer);
        let is_needed = is_garbled || need.is_scan || need.is_outlined || need.has_picture_of_text;
        if !is_needed && !is_sampled {
            return own;
        }
        let is_picture = need.is_scan || need.has_layer;
        let is_whole = is_garbled || is_picture || need.is_outlined;
        let read = match is_whole {
            true => self.recognise_page(source, number, is_picture.then_some(pictures), tools),
            false => self.recognise_pictures(source, pictures, tools),
        };
        match read {
            Ok(read) if is_garbled && !read.lines.is_empty() => read,
            Ok(read) if need.has_layer && layer::is_belied(&own, &read) => {
                self.has_false_layer = true;
                read
            }
            Ok(read) if is_whole && !need.has_layer && read.length() > own.length() * 3 => read,
            Ok(read) if !is_garbled => {
                layer::add_missing(&mut own, read, need.has_layer);
                own
            }
            Err(_) if !is_needed && !self.has_false_layer => own,
            outcome => {
                let cause = match (is_garbled, is_whole) {
                    (true, _) => "their text is not language, as when a font maps to the wrong letters",
                    (false, true) => "they are scans or pictures",
                    (false, false) => "they have pictures of text",
                };
                let obstacle = outcome.err().unwrap_or(Obstacle::Illegible);
                Page { unread: Some(format!("{cause}; {obstacle}")), is_garbled, ..own }
            }
        }
    }

    /// Without Ghostscript, a scan is read from its pictures alone.
    fn recognise_page(
        &self,
        page: &'a PdfPage<'a>,
        number: usize,
        scan: Option<&Pictures>,
        tools: &mut Tools,
    ) -> Result<Page, Obstacle> {
        tools.allow_ocr()?;
        let (width, height) = page.render_dimensions();
        match (tools.render(self.file, number, SCAN_PIXELS / width.max(height) * 72.0), scan) {
            (Err(Obstacle::Missing(_) | Obstacle::Failed(_)), Some(scan)) => self.recognise_pictures(page, scan, tools),
            (image, _) => recognise(&image?, height, tools),
        }
    }

    fn recognise_pictures(
        &self,
        page: &'a PdfPage<'a>,
        pictures: &Pictures,
        tools: &mut Tools,
    ) -> Result<Page, Obstacle> {
        // Tesseract misses a line that touches the edge of its image.
        const MARGIN: f64 = 8.0;
        tools.allow_ocr()?;
        let (area, scale) = (pictures.area.inflate(MARGIN, MARGIN), pictures.density.max(300.0 / 72.0));
        let picture = self.viewer.paint(page, area, scale, OCR_PIXELS, false).0.picture;
        let mut read = recognise(&picture.to_pgm(), area.height() as f32, tools)?;
        for line in &mut read.lines {
            (line.left, line.right) = (line.left + area.x0 as f32, line.right + area.x0 as f32);
            line.y += area.y0 as f32;
        }
        Ok(Page { height: page.render_dimensions().1, ..read })
    }
}

fn recognise(image: &[u8], height: f32, tools: &mut Tools) -> Result<Page, Obstacle> {
    let mut read = ocr::recognise(image, tools)?.pop().flatten().ok_or(Obstacle::Illegible)?;
    read.scale_to(height);
    Ok(read)
}
