//! The text as a reader follows it. Whatever is left out becomes spaces, so offsets stay the same.

use std::borrow::Cow;

use crate::model::{ByteSpan, Extracted, RegionKind};

pub struct Visible<'a> {
    /// Without hidden text.
    pub all: Cow<'a, str>,
    /// The page furniture, in order and without overlaps.
    pub furniture: Vec<ByteSpan>,
}

impl<'a> Visible<'a> {
    pub fn of(extracted: &'a Extracted) -> Self {
        let text = extracted.text.as_str();
        let mut furniture: Vec<ByteSpan> = Vec::new();
        for region in extracted.layout.regions.iter().filter(|region| region.kind == RegionKind::PageFurniture) {
            let start = region.span.start.max(furniture.last().map_or(0, |last| last.end));
            let span = ByteSpan { start, end: region.span.end };
            if !span.of(text).is_empty() {
                furniture.push(span);
            }
        }
        Self { all: ByteSpan::blanked(text, extracted.layout.hidden.iter().map(|hidden| hidden.span)), furniture }
    }

    /// Also without page furniture.
    pub fn without_furniture(&self) -> Cow<'_, str> {
        ByteSpan::blanked(&self.all, self.furniture.iter().copied())
    }

    /// Also without page furniture and the line breaks around it, so that a sentence runs across a page break.
    pub fn body(&self) -> Cow<'_, str> {
        let mut reached = 0;
        let widened = self.furniture.iter().map(|span| {
            let before = self.all.get(reached..span.start as usize).unwrap_or_default();
            let after = self.all.get(span.end as usize..).unwrap_or_default();
            // A raised number at the end of a paragraph does not join it to the next.
            let is_in_line =
                before.trim_end_matches(' ').ends_with(|c: char| c != '\n') && !span.of(&self.all).contains('\n');
            let after = if is_in_line { after } else { after.trim_start() };
            let start = (span.start as usize).saturating_sub(before.len() - before.trim_end().len());
            reached = self.all.len() - after.len();
            ByteSpan::new(start, reached)
        });
        ByteSpan::blanked(&self.all, widened)
    }
}
