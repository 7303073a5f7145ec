//! Reads PDF: each page by its glyphs, or by OCR where they give no text.

mod canvas;
mod glyphs;
mod lines;
mod rows;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use canvas::Canvas;
use glyphs::Sheet;
use hayro_interpret::{Context, Device, InterpreterCache, InterpreterSettings, TransformExt, interpret_page};
use hayro_syntax::object::{DateTime, Stream};
use hayro_syntax::page::Page as PdfPage;
use hayro_syntax::{DecryptionError, LoadPdfError, Pdf};
use kurbo::{Affine, Rect};

use super::builder::Builder;
use super::ocr::{Obstacle, Tools};
use super::page::{self, Page};
use super::{dates, refusal};
use crate::error::Result;
use crate::matching::text::is_language;
use crate::model::Properties;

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
/// Tesseract is at its best at 300 dots an inch, which gives an A4 page this many.
const SCAN_PIXELS: f32 = 3500.0;

pub fn read(bytes: Vec<u8>, tools: &mut Tools) -> Result<Builder> {
    if is_cut_off(&bytes) {
        return Err(refusal::corrupt("the PDF has no end"));
    }
    let bytes = Arc::new(bytes);
    let pdf = match Pdf::new(bytes.clone()) {
        Ok(pdf) if !pdf.pages().is_empty() => pdf,
        Err(LoadPdfError::Decryption(DecryptionError::PasswordProtected | DecryptionError::UnsupportedAlgorithm)) => {
            return Err(refusal::locked());
        }
        _ => rewritten(&bytes).ok_or_else(|| refusal::corrupt("no page of the PDF could be found"))?,
    };
    let (cache, settings) = (InterpreterCache::new(), InterpreterSettings::default());
    let reader = PageReader { cache, settings, file: pdf.data().as_ref() };
    let mut pages = Vec::new();
    for (index, source) in pdf.pages().iter().enumerate() {
        let page = catch_unwind(AssertUnwindSafe(|| reader.read(source, index + 1, tools)));
        pages.push(page.unwrap_or_else(|_| damaged()));
        if tools.put_off() {
            break;
        }
    }
    let mut out = page::flow(pages);
    out.properties = properties(&pdf);
    Ok(out)
}

/// Parsers recover the first pages of a cut-off file without a word, and the rest would pass as clean.
fn is_cut_off(bytes: &[u8]) -> bool {
    let last = |needle: &[u8]| bytes.windows(needle.len()).rposition(|window| window == needle);
    last(b"startxref").or_else(|| last(b"%%EOF")).is_none_or(|end| bytes[end..].windows(6).any(|at| at == b" 0 obj"))
}

/// lopdf, the second reader, opens some files that hayro cannot, and writes them out afresh.
fn rewritten(bytes: &[u8]) -> Option<Pdf> {
    let mut fresh = Vec::new();
    lopdf::Document::load_mem(bytes).ok()?.save_to(&mut fresh).ok()?;
    Pdf::new(fresh).ok().filter(|pdf| !pdf.pages().is_empty())
}

fn length(page: &Page) -> usize {
    page.lines.iter().map(|line| line.text.len()).sum()
}

/// Judging words takes time, so the whole page is judged only if a sample of its lines fails.
fn reads_as_language(page: &Page) -> bool {
    let passes =
        |step| is_language(&page.lines.iter().step_by(step).map(|line| &*line.text).collect::<Vec<_>>().join("\n"));
    passes(1 + length(page) / SAMPLE_BYTES) || passes(1)
}

fn damaged() -> Page {
    Page { unread: Some("they are damaged; ask for the file again".to_owned()), ..Page::default() }
}

struct PageReader<'a> {
    cache: InterpreterCache<'a>,
    settings: InterpreterSettings,
    file: &'a [u8],
}

impl<'a> PageReader<'a> {
    fn read(&self, source: &'a PdfPage<'a>, number: usize, tools: &mut Tools) -> Page {
        let (width, height) = source.render_dimensions();
        let mut sheet = Sheet::new(Rect::new(0.0, 0.0, width.into(), height.into()));
        self.draw(source, 1.0, &mut sheet);
        let drawn = sheet.finish();
        let own = lines::page(&drawn.glyphs, width, height);

        let is_garbled = drawn.unmapped * 2 > drawn.glyphs.len().max(FEW_LETTERS) || !reads_as_language(&own);
        let letters = drawn.glyphs.iter().filter(|glyph| glyph.hiding.is_none()).count();
        let is_bare = letters <= FEW_LETTERS;
        let is_stamped = letters <= NOTICE_LETTERS && height > width && drawn.picture_cover > FULL_COVER;
        let is_scan = is_bare && drawn.picture_cover > SCAN_COVER || is_stamped && !drawn.has_ocr_layer;
        let is_outlined = is_bare && drawn.small_shapes > OUTLINED_SHAPES;
        if !is_garbled && !is_scan && !is_outlined {
            let has_content =
                source.raw().get::<Stream>(b"Contents").is_some_and(|stream| !stream.raw_data().is_empty());
            let is_lost = source.page_stream().is_none() && has_content;
            return if is_lost { damaged() } else { own };
        }
        match self.recognise(source, number, is_scan, tools) {
            Ok(read) if length(&read) > length(&own) * 3 / 2 => read,
            Ok(read) if is_garbled && !read.lines.is_empty() => read,
            Ok(_) if !is_garbled => own,
            outcome => {
                let cause = match is_garbled {
                    true => "their text is not language, as when a font maps to the wrong letters",
                    false => "they are scans or pictures",
                };
                let obstacle = outcome.err().unwrap_or(Obstacle::Illegible);
                Page { unread: Some(format!("{cause}; {obstacle}")), is_garbled, ..own }
            }
        }
    }

    fn recognise(
        &self,
        page: &'a PdfPage<'a>,
        number: usize,
        is_scan: bool,
        tools: &mut Tools,
    ) -> Result<Page, Obstacle> {
        tools.allow_ocr()?;
        let (width, height) = page.render_dimensions();
        let scale = SCAN_PIXELS / width.max(height);
        let image = match tools.render(self.file, number, scale * 72.0) {
            Err(Obstacle::Missing(_) | Obstacle::Failed(_)) if is_scan => {
                let mut canvas = Canvas::new((width * scale) as usize, (height * scale) as usize);
                self.draw(page, scale.into(), &mut canvas);
                canvas.into_pgm().ok_or(Obstacle::Missing("Ghostscript"))?
            }
            rendered => rendered?,
        };
        let mut read = tools.recognise(&image)?.pop().flatten().ok_or(Obstacle::Illegible)?;
        read.scale_to(height);
        Ok(read)
    }

    fn draw(&self, page: &'a PdfPage<'a>, scale: f64, device: &mut impl Device<'a>) {
        let (width, height) = page.render_dimensions();
        let transform = Affine::scale(scale) * page.initial_transform(true).to_kurbo();
        let bounds = Rect::new(0.0, 0.0, f64::from(width) * scale, f64::from(height) * scale);
        let mut context = Context::new(transform, bounds, &self.cache, page.xref(), self.settings.clone());
        interpret_page(page, &mut context, device);
    }
}

fn text_string(bytes: &[u8]) -> String {
    lopdf::decode_text_string(&lopdf::Object::string_literal(bytes)).unwrap_or_default().replace('\u{feff}', "")
}

fn properties(pdf: &Pdf) -> Properties {
    let metadata = pdf.metadata();
    let text = |field: &Option<Box<[u8]>>| field.as_deref().map(text_string).unwrap_or_default();
    let mut programs = vec![text(&metadata.creator), text(&metadata.producer)];
    programs.retain(|program| !program.is_empty());
    programs.dedup();
    Properties {
        title: text(&metadata.title),
        author: text(&metadata.author),
        created: metadata.creation_date.and_then(seconds),
        modified: metadata.modification_date.and_then(seconds),
        producer: programs.join("; "),
        ..Properties::default()
    }
}

fn seconds(time: DateTime) -> Option<i64> {
    let local = dates::from_parts(time.year, [time.month, time.day, time.hour, time.minute, time.second])?;
    let minutes = i64::from(time.utc_offset_minute) * if time.utc_offset_hour < 0 { -1 } else { 1 };
    Some(local - i64::from(time.utc_offset_hour) * 3600 - minutes * 60)
}
