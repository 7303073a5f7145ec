//! Reads the formats that only LibreOffice knows, by having it save them as ODT.

use serde::{Deserialize, Serialize};

use super::odt;
use crate::Limits;
use crate::builder::Builder;
use crate::error::{Error, Reason, Result};
use crate::model::{Format, Properties};
use crate::ocr::Tools;
use crate::refusal;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Import {
    Pages,
    WordPerfect,
    Works,
    Hwp,
}

pub fn read(import: Import, bytes: &[u8], limits: &Limits, tools: &mut Tools) -> Result<(Format, Builder)> {
    // Without a named filter LibreOffice reads a damaged file as text, or as any of its hundred other formats.
    let (format, what, filter) = match import {
        Import::Pages => (Format::Pages, "an Apple Pages file", "Apple Pages"),
        Import::WordPerfect => (Format::WordPerfect, "a WordPerfect file", "WordPerfect"),
        Import::Works => (Format::Works, "a Microsoft Works file", "MS_Works"),
        Import::Hwp => (Format::Hwp, "a Hangul file (HWP 3)", "writer_MIZI_Hwp_97"),
    };
    let saved = tools.convert(bytes, filter, "odt").ok_or_else(|| {
        Error::new(Reason::ToolMissing, format!("it is {what}; install LibreOffice (soffice), or send a DOCX or PDF"))
    })?;
    let saved = saved.map_err(|_| refusal::corrupt(format!("LibreOffice could not open it as {what}")))?;
    let (_, mut out) = odt::read(&saved, limits, tools)?;
    out.properties = Properties { producer: String::new(), ..out.properties };
    Ok((format, out))
}
