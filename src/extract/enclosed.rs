//! Reads the files inside a document, such as attachments and embedded objects, and adds their text to it.

use std::mem;

use super::builder::Builder;
use super::ocr::{Picture, Seat, Tools, read_pictures};
use super::office::OBJECT_NAME;
use super::sniff::{self, FileType, Kind, Packing};
use super::{Outcome, archive, encoding, refusal, seven_zip};
use crate::Limits;
use crate::error::{Error, Reason, Result};
use crate::model::{Format, Task};

/// A picture whose size on the page is unknown is taken to be as wide as the text.
const PICTURE_CM: (f32, f32) = (16.0, 10.0);
/// A smaller file is taken to be the size of a logo, so it gets OCR only if it plainly shows prose.
const LOGO_BYTES: usize = 8 << 10;
const LOGO_CM: (f32, f32) = (5.0, 3.0);

/// Reads a document, but not the files inside it.
pub type ReadDocument<'a> = &'a dyn Fn(FileType, Vec<u8>, &mut Tools) -> Result<(Format, Builder)>;

/// One document's budget for the files inside it, at any depth.
pub struct Enclosed<'a> {
    limits: &'a Limits,
    read: ReadDocument<'a>,
    files: u32,
    bytes: u64,
}

impl<'a> Enclosed<'a> {
    pub fn new(limits: &'a Limits, read: ReadDocument<'a>) -> Self {
        Self { limits, read, files: 0, bytes: 0 }
    }

    /// Fails only if the whole is over a limit. A file that cannot be read is named in `out`.
    pub fn append_to(&mut self, out: &mut Builder, depth: u32, tools: &mut Tools) -> Result<()> {
        let mut pictures = Vec::new();
        for (name, bytes) in mem::take(&mut out.enclosed) {
            self.spend(bytes.len(), out)?;
            if sniff::is_picture(&bytes) {
                let (width_cm, height_cm) = if bytes.len() < LOGO_BYTES { LOGO_CM } else { PICTURE_CM };
                pictures.push(Picture { width_cm, height_cm, seat: Seat::Body, source: bytes });
                continue;
            }
            let is_photograph = sniff::is_heif(&bytes);
            match sniff::kind(&name, &bytes).and_then(|kind| self.file(&name, kind, bytes, depth, tools)) {
                Ok(mut inner) => {
                    self.append_to(&mut inner, depth + 1, tools)?;
                    out.append(inner, None);
                }
                Err(error) if error.reason == Reason::Empty || is_photograph && error.reason == Reason::NoText => {}
                Err(error) => out.part_not_read(&name, &error),
            }
        }
        read_pictures(out, pictures, Some, tools);
        Ok(())
    }

    fn spend(&mut self, bytes: usize, out: &Builder) -> Result<()> {
        let Limits { max_archive_members, max_expanded_bytes, max_text_bytes, .. } = *self.limits;
        (self.files, self.bytes) = (self.files + 1, self.bytes + bytes as u64);
        if self.files > max_archive_members {
            return Err(refusal::too_many_members(max_archive_members));
        }
        if self.bytes > max_expanded_bytes {
            return Err(refusal::too_large("unpacked, it is", max_expanded_bytes, "max_expanded_bytes"));
        }
        if out.mark() > max_text_bytes as usize {
            return Err(refusal::too_large("its text is", max_text_bytes.into(), "max_text_bytes"));
        }
        Ok(())
    }

    fn file(&self, name: &str, kind: Kind, bytes: Vec<u8>, depth: u32, tools: &mut Tools) -> Result<Builder> {
        if depth >= self.limits.max_archive_depth {
            return Err(refusal::too_deep(self.limits.max_archive_depth));
        }
        match kind {
            Kind::Text | Kind::Data => Ok(Builder::unchanged(encoding::decode(&bytes)?)),
            Kind::Document(file_type) => Ok(match (self.read)(file_type, bytes, tools)? {
                // A page shows a corner of an embedded workbook, whose other figures would dilute the score.
                (Format::Xls | Format::Xlsx | Format::Ods, sheets) if name == OBJECT_NAME => sheets.only_prose(),
                (_, inner) => inner,
            }),
            Kind::Archive(packing) => self.unpack(name, packing, &bytes),
        }
    }

    /// An empty text, with the members enclosed.
    fn unpack(&self, name: &str, packing: Packing, bytes: &[u8]) -> Result<Builder> {
        let (mut out, content) = (Builder::default(), std::cell::Cell::new(None));
        let keep = |_, bytes: &[u8]| {
            content.set(Some(bytes.to_vec()));
            Ok(Outcome::NeedsOcr)
        };
        let repack = |bytes: &[u8]| Ok::<_, Error>(seven_zip::to_tar(bytes, self.limits));
        let readers = archive::Readers { member: &keep, seven_zip: &repack };
        archive::walk((name, packing, bytes), self.limits, &Task::default(), readers, &mut |member| {
            let path = format!("{name}/{}", member.path);
            match member.outcome {
                Outcome::Skipped(error) | Outcome::Failed(error) => {
                    out.part_not_read(path.trim_end_matches('/'), &error)
                }
                _ => out.enclose(&path, content.take().unwrap_or_default()),
            }
            Ok(())
        })?;
        Ok(out)
    }
}
