//! Reads scans: image files, and pictures of pages pasted into a document.

mod tools;
mod tsv;

pub use tools::{Notice, Obstacle, Tools};

use super::builder::Builder;
use super::{page, sniff};
use crate::error::{Error, Reason, Result};

/// In square centimetres: the least that holds a readable paragraph, and the least that is a whole page.
const LARGE_AREA: f32 = 60.0;
const PAGE_AREA: f32 = 250.0;
/// With fewer typed words than this for each large picture, the pictures are the document.
const WORDS_PER_PICTURE: usize = 25;

pub fn read_image(bytes: &[u8], tools: &mut Tools) -> Result<Builder> {
    let pages = tools.recognise(bytes).map_err(|obstacle| {
        let reason = if matches!(obstacle, Obstacle::Missing(_)) { Reason::ToolMissing } else { Reason::NoText };
        Error::new(reason, format!("no text was read: its pages are pictures; {obstacle}"))
    })?;
    let unread =
        || page::Page { unread: Some(format!("they are scans; {}", Obstacle::Illegible)), ..Default::default() };
    Ok(page::flow(pages.into_iter().map(|page| page.unwrap_or_else(unread)).collect()))
}

/// A picture in a document without pages. `source` tells its reader where the bytes are.
pub struct Picture<S> {
    pub width_cm: f32,
    pub height_cm: f32,
    pub source: S,
}

impl<S> Picture<S> {
    pub fn is_large(&self) -> bool {
        self.width_cm * self.height_cm >= LARGE_AREA
    }

    fn is_page(&self) -> bool {
        self.width_cm * self.height_cm >= PAGE_AREA && self.height_cm > self.width_cm
    }
}

/// Adds the text of the pictures that may be scanned pages, or says that they were not checked.
pub fn read_pictures<S>(
    out: &mut Builder,
    mut pictures: Vec<Picture<S>>,
    mut load: impl FnMut(S) -> Option<Vec<u8>>,
    tools: &mut Tools,
) {
    pictures.retain(Picture::is_large);
    if out.text().split_whitespace().nth(pictures.len() * WORDS_PER_PICTURE).is_some() {
        pictures.retain(Picture::is_page);
    }
    let (total, mut missed, mut last_obstacle) = (pictures.len(), 0, None);
    for (number, picture) in (1..).zip(pictures) {
        let pages = tools.allow_ocr().and_then(|()| {
            let image = load(picture.source).filter(|image| sniff::is_image(image)).ok_or(Obstacle::Illegible)?;
            tools.recognise(&image)?.into_iter().collect::<Option<Vec<_>>>().ok_or(Obstacle::Illegible)
        });
        match pages {
            Ok(pages) if pages.iter().all(|page| page.lines.is_empty()) => {}
            Ok(pages) => {
                out.end_paragraph(None);
                out.page_break();
                out.append(page::flow(pages), None);
                out.read_by_ocr(number);
            }
            Err(obstacle) => (missed, last_obstacle) = (missed + 1, Some(obstacle)),
        }
    }
    if let Some(obstacle) = last_obstacle {
        out.not_read(
            format!("{missed} of {total} pages not checked: they are pasted in as pictures; {obstacle}"),
            vec![],
        );
    }
}
