//! Reads scans: image files, and pictures of text inside a document.

mod bitmaps;
mod blots;
mod drawing;
mod frames;
mod glance;
mod grey;
mod pictures;
mod shapes;
mod tools;
mod tsv;
mod upright;

pub use super::figures::Seat;
pub use glance::Glance;
pub use grey::Grey;
pub use pictures::{Picture, read_pictures};
pub use tools::{Notice, Obstacle, Tools, missing_language};
pub use upright::recognise;

use super::builder::Builder;
use super::page::{self, Page};
use super::sniff;
use crate::error::{Error, Reason, Result};

pub fn read_image(bytes: &[u8], tools: &mut Tools) -> Result<Builder> {
    let read = match sniff::is_heif(bytes) {
        true => tools.heif_to_jpegs(bytes).and_then(|all| all.iter().map(|image| pages(image, tools)).collect()),
        false => pages(bytes, tools).map(|pages| vec![pages]),
    };
    let pages = read.map_err(|obstacle| {
        let reason = if matches!(obstacle, Obstacle::Missing(_)) { Reason::ToolMissing } else { Reason::NoText };
        Error::new(reason, format!("no text was read: its pages are pictures; {obstacle}"))
    })?;
    Ok(page::flow(pages.into_iter().flatten().collect()))
}

fn pages(image: &[u8], tools: &mut Tools) -> Result<Vec<Page>, Obstacle> {
    let illegible = || Page { unread: Some(format!("they are scans; {}", Obstacle::Illegible)), ..Page::default() };
    let mut pages: Vec<_> = recognise(image, tools)?.into_iter().map(|page| page.unwrap_or_else(illegible)).collect();
    pages.resize_with(pages.len().max(frames::tiff_pages(image)), Page::damaged);
    let later_frames = || Page { unread: Some(format!("they are frames; {}", Obstacle::Animated)), ..Page::default() };
    pages.extend(frames::is_animated(image).then(later_frames));
    Ok(pages)
}
