//! Reads PowerPoint's binary PPT: each slide is a page, with its speaker's notes.

use std::io::Cursor;

use office_oxide::ppt::{PptDocument, PptError, TextType};

use crate::builder::Builder;
use crate::error::Result;
use crate::model::RegionKind;
use crate::{refusal, sniff};

/// The kinds of embedded object that hold prose, as [MS-PPT] numbers them: Word's documents and tables, and Excel's.
const PROSE_OBJECTS: [u32; 3] = [2, 3, 7];

pub fn read(bytes: &[u8]) -> Result<Builder> {
    let deck = PptDocument::from_reader(Cursor::new(bytes)).map_err(|error| match error {
        PptError::Encrypted => refusal::locked(),
        other => refusal::corrupt(other),
    })?;
    let mut out = Builder::default();
    for slide in &deck.slides {
        out.start_page();
        for run in &slide.text_runs {
            let kind = match run.text_type {
                TextType::Title | TextType::CenterTitle => Some(RegionKind::Heading),
                TextType::Notes => Some(RegionKind::Note),
                _ => None,
            };
            run.text.split(['\r', '\n']).for_each(|paragraph| out.write_paragraph(paragraph, kind));
        }
        for run in slide.tables.iter().flat_map(|table| &table.rows).flatten().flatten() {
            out.write_paragraph(&run.text, Some(RegionKind::TableCell));
        }
    }
    let pictures = deck.images().iter().filter(|image| sniff::is_picture(&image.data));
    pictures.for_each(|image| out.enclose("a picture", image.data.clone()));
    if deck.slides.iter().flat_map(|slide| &slide.ole_object_refs).any(|object| PROSE_OBJECTS.contains(&object.subtype))
    {
        out.part_not_read(super::objects::NAME, &refusal::unsupported("a document inside a PPT file"));
    }
    if !deck.text_complete() {
        out.part_not_read("a part of it", &refusal::corrupt("its slides end early"));
    }
    Ok(out)
}
