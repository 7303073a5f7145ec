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
        Self { all: blank(text, extracted.layout.hidden.iter().map(|hidden| hidden.span)), furniture }
    }

    /// Also without page furniture and the line breaks around it, so that a sentence runs across a page break.
    pub fn body(&self) -> Cow<'_, str> {
        let mut reached = 0;
        let widened = self.furniture.iter().map(|span| {
            let before = self.all.get(reached..span.start as usize).unwrap_or_default();
            let after = self.all.get(span.end as usize..).unwrap_or_default();
            let start = (span.start as usize).saturating_sub(before.len() - before.trim_end().len());
            reached = self.all.len() - after.trim_start().len();
            ByteSpan::new(start, reached)
        });
        blank(&self.all, widened)
    }
}

fn blank(text: &str, spans: impl Iterator<Item = ByteSpan>) -> Cow<'_, str> {
    let mut out = String::new();
    for span in spans {
        let start = (span.start as usize).max(out.len());
        if let (Some(kept), Some(dropped)) = (text.get(out.len()..start), text.get(start..span.end as usize)) {
            out.push_str(kept);
            out.extend(std::iter::repeat_n(' ', dropped.len()));
        }
    }
    if out.is_empty() {
        return text.into();
    }
    out.push_str(&text[out.len()..]);
    out.into()
}
