//! Reads an image by OCR, whichever way up it lies.

use super::glance::Glance;
use super::grey::Grey;
use super::tools::{Obstacle, Tools};
use super::tsv::Attempt;
use crate::page::Page;

/// The pages that Tesseract got to; nothing for a page whose writing is illegible.
pub fn recognise(image: &[u8], tools: &mut Tools) -> Result<Vec<Option<Page>>, Obstacle> {
    tools.allow_ocr()?;
    let mut best = tools.tesseract(image, false)?;
    // Other ways up take time, so they are tried only when the first reading is poor.
    if !best.iter().all(Attempt::is_good) {
        match (Grey::decode(image), &mut best[..]) {
            (Some(picture), [only]) => turn(&picture, only, tools)?,
            _ => best.iter_mut().zip(tools.tesseract(image, true).unwrap_or_default()).for_each(Attempt::improve),
        }
    }
    Ok(best.into_iter().map(Attempt::into_page).collect())
}

/// Tesseract's own search for the top of a page needs more text than a sentence, so each way is read.
fn turn(picture: &Grey, best: &mut Attempt, tools: &mut Tools) -> Result<(), Obstacle> {
    let glance = Glance::at(picture);
    let turns: &[u8] = match (glance.lines.is_empty(), glance.is_sideways) {
        (true, _) if best.is_legible() => &[],
        (true, _) => &[2, 1, 3],
        (false, true) => &[1, 3],
        (false, false) => &[2],
    };
    for &quarters in turns {
        if let Some(other) = tools.tesseract(&picture.turned(quarters).to_pgm(), false)?.pop() {
            Attempt::improve((best, other));
        }
        if best.is_good() {
            return Ok(());
        }
    }
    if glance.shows_paragraph() || glance.shows_prose() && !glance.is_photograph {
        best.expect_writing();
    }
    Ok(())
}
