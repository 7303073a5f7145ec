//! Reads the pictures of a document that has no pages of its own: their text, and which of them are figures.

use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::drawing::Drawing;
use super::glance::{Glance, SENTENCE};
use super::grey::Grey;
use super::tools::{Obstacle, Tools};
use super::upright::recognise;
use super::{bitmaps, frames, shapes};
use crate::builder::Builder;
use crate::figures::Seat;
use crate::page::{self, Page};
use crate::sniff;

/// In square centimetres: the least that holds a line of text, a paragraph, and a whole page.
const LINE_AREA: f32 = 3.0;
const PARAGRAPH_AREA: f32 = 20.0;
const PAGE_AREA: f32 = 250.0;
/// With fewer typed words than this for each picture over that area, the pictures are the document.
const WORDS_PER_PICTURE: usize = 25;
const DOCUMENT_AREA: f32 = 60.0;
/// A smaller picture in a header is a letterhead, unless the body has fewer words than a paragraph.
const LETTERHEAD_AREA: f32 = 120.0;
const PARAGRAPH_WORDS: usize = 100;
/// A lower line of print, such as one in a thumbnail, is too small to be read on the page.
const LOWEST_LINE_CM: f64 = 0.08;
/// A drawing with more bitmaps is a picture cut into bands, which OCR cannot put together.
const MOST_BITMAPS: usize = 12;
/// This many pictures that are each so many times as wide as high may be a text with a picture for each line.
const STRIPS: usize = 3;
const STRIP_SHAPE: f32 = 5.0;

/// `source` tells the picture's reader where the bytes are.
pub struct Picture<S> {
    pub width_cm: f32,
    pub height_cm: f32,
    pub seat: Seat,
    pub source: S,
}

impl<S> Picture<S> {
    /// Large enough to hold text.
    pub fn is_large(&self) -> bool {
        self.area() >= LINE_AREA
    }

    fn is_strip(&self) -> bool {
        self.width_cm >= STRIP_SHAPE * self.height_cm
    }

    fn area(&self) -> f32 {
        self.width_cm * self.height_cm
    }
}

/// What a picture's size and its neighbours say of it.
#[derive(Clone, Copy)]
struct Place {
    area: f32,
    may_be_scan: bool,
    is_page: bool,
    is_strip: bool,
    is_figure: bool,
}

fn damaged() -> Obstacle {
    Obstacle::Failed("a picture is only linked to, missing, damaged or of an unusual kind".to_owned())
}

/// Adds the text of the pictures that show some, or says that they were not checked.
pub fn read_pictures<S>(
    out: &mut Builder,
    mut pictures: Vec<Picture<S>>,
    mut load: impl FnMut(S) -> Option<Vec<u8>>,
    tools: &mut Tools,
) {
    let has_body = out.text().split_whitespace().nth(PARAGRAPH_WORDS).is_some();
    let is_letterhead = |picture: &Picture<S>| has_body && picture.seat == Seat::Margin;
    pictures.retain(|picture| picture.is_large() && !(is_letterhead(picture) && picture.area() < LETTERHEAD_AREA));
    let large = pictures.iter().filter(|picture| picture.area() >= DOCUMENT_AREA).count();
    let is_typed = out.text().split_whitespace().nth(large * WORDS_PER_PICTURE).is_some();
    let has_strips = pictures.iter().filter(|picture| picture.is_strip()).count() >= STRIPS;
    let (mut total, mut missed, mut last_obstacle) = (0, 0, None);
    let (mut done, mut are_pages) = (HashSet::default(), true);
    for picture in pictures {
        let area = picture.area();
        let is_page = area >= PAGE_AREA && picture.height_cm > picture.width_cm && !is_letterhead(&picture);
        let may_be_scan = is_page || !is_typed && area >= DOCUMENT_AREA;
        let is_figure = !is_page && !picture.is_strip() && picture.seat.holds_figure(area);
        let place = Place { area, may_be_scan, is_page, is_strip: has_strips && picture.is_strip(), is_figure };
        let image = load(picture.source).filter(|image| sniff::is_picture(image));
        let key = (image.as_deref().map(xxh3_64), may_be_scan, area >= PARAGRAPH_AREA);
        if done.contains(&key) {
            continue;
        }
        let read = match image {
            Some(image) if sniff::is_drawing(&image) => read_drawing(&Drawing::of(&image), place, out, tools),
            Some(image) => read_picture(&image, place, out, tools),
            None if area >= PARAGRAPH_AREA => Err(damaged()),
            None => continue,
        };
        match read {
            Ok(pages) if pages.is_empty() => {
                done.insert(key);
                continue;
            }
            Ok(pages) => {
                done.insert(key);
                out.end_paragraph(None);
                out.page_break();
                out.append(page::flow(pages), None);
                out.read_by_ocr(total + 1);
            }
            Err(_) if tools.put_off() => return,
            Err(obstacle) => (missed, last_obstacle) = (missed + 1, Some(obstacle)),
        }
        (total, are_pages) = (total + 1, are_pages && may_be_scan);
    }
    if let Some(obstacle) = last_obstacle {
        let what = match are_pages {
            true => "pages not checked: they are pasted in as pictures",
            false => "pictures not checked: they may show text",
        };
        out.not_read(format!("{missed} of {total} {what}; {obstacle}"), vec![]);
    }
}

/// Adds a drawing's own prose to `out`, and gives the pages of its bitmaps.
fn read_drawing(drawing: &Drawing, place: Place, out: &mut Builder, tools: &mut Tools) -> Result<Vec<Page>, Obstacle> {
    if page::is_prose(drawing.text.lines()) {
        out.append(Builder::unchanged(drawing.text.trim().to_owned()), None);
    }
    if drawing.is_cut_off {
        return Err(damaged());
    }
    if drawing.unknown_letters >= SENTENCE
        || shapes::spell_prose(&drawing.shapes)
        || drawing.bitmaps.len() > MOST_BITMAPS
    {
        return Err(Obstacle::Illegible);
    }
    let pages: Result<Vec<_>, _> = drawing
        .bitmaps
        .iter()
        .filter(|bitmap| sniff::is_image(bitmap))
        .map(|bitmap| read_picture(bitmap, place, out, tools))
        .collect();
    Ok(pages?.into_iter().flatten().collect())
}

/// No pages if the picture shows no prose.
fn read_picture(image: &[u8], place: Place, out: &mut Builder, tools: &mut Tools) -> Result<Vec<Page>, Obstacle> {
    let Place { area, may_be_scan, is_page, is_strip, is_figure } = place;
    let picture = Grey::decode(image);
    if is_figure {
        out.show(picture.as_ref().map_or_else(|| bitmaps::decode(image)?.to_figure(), Grey::to_figure));
    }
    if area >= PARAGRAPH_AREA && frames::is_animated(image) {
        return Err(Obstacle::Animated);
    }
    let glance = |picture: Grey| {
        let (mut glance, pixel_cm) = (Glance::at(&picture), (f64::from(area) / picture.pixels.len() as f64).sqrt());
        glance.lines.retain(|line| line.area.size().min_side() * pixel_cm >= LOWEST_LINE_CM);
        glance
    };
    let needs_ocr = match picture.map(glance) {
        Some(glance) if is_strip && glance.shows_line() => true,
        Some(glance) => glance.shows_prose() || may_be_scan && glance.may_be_writing(is_page),
        None => area >= PARAGRAPH_AREA || Grey::can_decode(image),
    };
    if !needs_ocr {
        return Ok(Vec::new());
    }
    let pages = recognise(image, tools)?.into_iter().collect::<Option<Vec<_>>>().ok_or(Obstacle::Illegible)?;
    if pages.len() < frames::tiff_pages(image) {
        return Err(damaged());
    }
    Ok(pages
        .into_iter()
        .filter(|page| page.has_prose() || (may_be_scan || is_strip) && !page.lines.is_empty())
        .collect())
}
