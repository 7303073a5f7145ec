//! Collects what a reader finds into one text, and keeps the spans of its parts.

use std::mem;

use super::look::{Look, Paint};
use super::refusal;
use super::structure::cites_a_work;
use crate::config::Limits;
use crate::error::{Error, Result};
use crate::model::{ByteSpan, Extracted, Format, Hidden, Hiding, Layout, Properties, Region, RegionKind, Unread};

/// A floating shape is taken to lie behind this many paragraphs, unless a page break comes first.
const BACKDROP_PARAGRAPHS: u8 = 15;
/// Hidden letters that split a word come a few at a time.
const WEDGE_BYTES: usize = 4;
/// A file names its own parts, so a name may be of any length.
const NAME_CHARS: usize = 100;
/// Fewer words are a label or a figure.
const SENTENCE_WORDS: usize = 12;
/// A first page with less text than this may be a cover.
const COVER_BYTES: usize = 1000;

#[derive(Default)]
pub struct Builder {
    text: String,
    layout: Layout,
    pub properties: Properties,
    paragraph_start: usize,
    first_page_end: Option<usize>,
    backdrop: u8,
    /// Letters marked hidden inside the current word.
    wedges: String,
    /// Text boxes, which wait for the end of the body.
    floating: Vec<Builder>,
    /// Files inside this one, by name, which are read after it.
    pub enclosed: Vec<(String, Vec<u8>)>,
}

impl Builder {
    /// Starts from a text that must stay as it is.
    pub fn unchanged(text: String) -> Self {
        Self { text, ..Self::default() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The place from which [`Self::label`] later labels.
    pub fn mark(&self) -> usize {
        self.text.len()
    }

    pub fn push(&mut self, text: &str, look: &Look) {
        self.write(text, look.hiding(if self.backdrop > 0 { Paint::Unknown } else { Paint::WHITE }));
    }

    pub fn write(&mut self, text: &str, hiding: Option<Hiding>) {
        // Letters marked hidden take no room, so a person sees the word whole. They go after it.
        let in_word = hiding == Some(Hiding::Marked) && self.text.ends_with(char::is_alphabetic);
        if in_word && text.len() <= WEDGE_BYTES && text.chars().all(char::is_alphanumeric) {
            return self.wedges.push_str(text);
        }
        if self.wedges.is_empty() {
            return self.append_run(text, hiding);
        }
        let (word_end, rest) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
        self.append_run(word_end, hiding);
        if !rest.is_empty() {
            self.flush_wedges();
            self.append_run(rest, hiding);
        }
    }

    fn flush_wedges(&mut self) {
        if !self.wedges.is_empty() {
            let wedges = format!(" {}", mem::take(&mut self.wedges));
            self.append_run(&wedges, Some(Hiding::Marked));
        }
    }

    fn append_run(&mut self, text: &str, hiding: Option<Hiding>) {
        let text = if self.text.is_empty() || self.text.ends_with('\n') { text.trim_start() } else { text };
        let start = self.text.len();
        if text.bytes().any(|byte| byte < b' ' && byte != b'\t') {
            self.text.extend(text.chars().map(|c| if c < ' ' && c != '\t' { ' ' } else { c }));
        } else {
            self.text.push_str(text);
        }
        let Some((how, span)) = hiding.and_then(|how| Some((how, self.trimmed(start, self.text.len())?))) else {
            return;
        };
        match self.layout.hidden.last_mut() {
            Some(last) if last.how == how && self.text[last.span.range().end..start].trim_end().is_empty() => {
                last.span.end = span.end;
            }
            _ => self.layout.hidden.push(Hidden { how, span }),
        }
    }

    pub fn space(&mut self) {
        if !self.text.ends_with(char::is_whitespace) {
            self.write(" ", None);
        }
    }

    /// A line break inside a paragraph. Two in a row make a blank line.
    pub fn line(&mut self) {
        self.flush_wedges();
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    pub fn end_paragraph(&mut self, kind: Option<RegionKind>) {
        self.line();
        self.line();
        if let Some(kind) = kind {
            self.label(kind, self.paragraph_start);
        }
        if self.paragraph_start < self.text.len() {
            self.backdrop = self.backdrop.saturating_sub(1);
        }
        self.paragraph_start = self.text.len();
    }

    pub fn write_paragraph(&mut self, text: &str, kind: Option<RegionKind>) {
        self.write(text, None);
        self.end_paragraph(kind);
    }

    /// A note's mark stands here. If the note names a work, it cites the words before the mark.
    pub fn point_to_note(&mut self, note: &str) {
        if cites_a_work(note) {
            self.point_to_citation();
        }
    }

    pub fn point_to_citation(&mut self) {
        if let Some((last, _)) = self.text.trim_end().char_indices().next_back() {
            self.label(RegionKind::NoteMark, last);
        }
    }

    /// For formats in which a small file can repeat one text without end.
    pub fn admit(&self, limits: &Limits) -> Result<()> {
        let most = limits.max_text_bytes;
        if self.text.len() > most as usize {
            Err(refusal::too_large("its text is", most.into(), "max_text_bytes"))
        } else {
            Ok(())
        }
    }

    /// Labels everything written since `mark`.
    pub fn label(&mut self, kind: RegionKind, mark: usize) {
        self.label_range(kind, mark, self.text.len());
    }

    pub fn label_range(&mut self, kind: RegionKind, start: usize, end: usize) {
        self.layout.regions.extend(self.trimmed(start, end).map(|span| Region { kind, span }));
    }

    fn trimmed(&self, start: usize, end: usize) -> Option<ByteSpan> {
        let rest = self.text.get(start..end)?.trim_start();
        (!rest.is_empty()).then(|| ByteSpan::new(end - rest.len(), end - rest.len() + rest.trim_end().len()))
    }

    /// A forced page break. The first one may end a cover page.
    pub fn page_break(&mut self) {
        self.backdrop = 0;
        if self.first_page_end.is_none() && self.text.len() < COVER_BYTES && !self.floating.is_empty() {
            self.settle_floating();
        }
        if !self.text.is_empty() {
            self.first_page_end.get_or_insert(self.text.len());
        }
    }

    pub fn first_page_end(&self) -> Option<usize> {
        self.first_page_end
    }

    /// Starts the next page of a format that has pages.
    pub fn start_page(&mut self) {
        self.page_break();
        self.layout.pages.push(self.text.len() as u32);
    }

    pub fn read_by_ocr(&mut self, page: u32) {
        if let Err(place) = self.layout.ocr_pages.binary_search(&page) {
            self.layout.ocr_pages.insert(place, page);
        }
    }

    pub fn not_read(&mut self, explanation: String, garbled: Vec<ByteSpan>) {
        self.layout.unread.push(Unread { explanation, garbled });
    }

    pub fn part_not_read(&mut self, name: &str, cause: &Error) {
        let name: String = name.chars().filter(|c| !c.is_control()).take(NAME_CHARS).collect();
        let explanation = format!("{name} was not checked: {cause}");
        if self.layout.unread.last().is_none_or(|last| last.explanation != explanation) {
            self.not_read(explanation, Vec::new());
        }
    }

    pub fn enclose(&mut self, name: &str, file: Vec<u8>) {
        self.enclosed.push((name.to_owned(), file));
    }

    /// A shape floats here, and may give white text a dark ground.
    pub fn backdrop(&mut self) {
        self.backdrop = BACKDROP_PARAGRAPHS;
    }

    /// Adds a text box after the body, so that it splits no passage. Those of a cover page stay on it.
    pub fn float(&mut self, text_box: Builder) {
        self.floating.push(text_box);
    }

    fn settle_floating(&mut self) {
        self.end_paragraph(None);
        for floating in mem::take(&mut self.floating) {
            self.append(floating, None);
        }
    }

    /// Adds another text as paragraphs of its own.
    pub fn append(&mut self, mut other: Builder, kind: Option<RegionKind>) {
        other.settle_floating();
        if kind.is_some() {
            self.settle_floating();
        }
        self.line();
        self.line();
        let start = self.text.len();
        let moved = |span: ByteSpan| ByteSpan::new(start + span.range().start, start + span.range().end);
        self.text.push_str(&other.text);
        self.enclosed.extend(other.enclosed);
        let Layout { regions, hidden, unread, ocr_pages, .. } = other.layout;
        let page = self.layout.pages.len().max(1) as u32;
        if !ocr_pages.is_empty() && self.layout.ocr_pages.is_empty() {
            self.read_by_ocr(page);
        }
        self.layout.regions.extend(regions.into_iter().map(|region| Region { span: moved(region.span), ..region }));
        self.layout.hidden.extend(hidden.into_iter().map(|hidden| Hidden { span: moved(hidden.span), ..hidden }));
        for Unread { explanation, garbled } in unread {
            self.not_read(explanation, garbled.into_iter().map(moved).collect());
        }
        if let Some(kind) = kind {
            self.label(kind, start);
        }
        self.paragraph_start = self.text.len();
    }

    /// Without the paragraphs that are too short for a sentence.
    pub fn only_prose(mut self) -> Self {
        self.settle_floating();
        let mut prose = Self { enclosed: self.enclosed, ..Self::default() };
        prose.layout.unread =
            self.layout.unread.into_iter().map(|unread| Unread { garbled: Vec::new(), ..unread }).collect();
        let sentences = self.text.split("\n\n").filter(|text| text.split_whitespace().count() >= SENTENCE_WORDS);
        sentences.for_each(|text| prose.write_paragraph(text, None));
        prose
    }

    /// Adds a page header or footer, unless another section has the same one.
    pub fn append_furniture(&mut self, mut furniture: Builder) {
        furniture.settle_floating();
        let earlier = self.layout.regions.iter().rev().take_while(|region| region.kind == RegionKind::PageFurniture);
        if !earlier.take(16).any(|region| region.span.of(&self.text) == furniture.text.trim()) {
            // Headers often set white text on a band that is drawn elsewhere, and their words never count.
            self.append(Self::unchanged(furniture.text), Some(RegionKind::PageFurniture));
        }
    }

    pub fn into_extracted(mut self, format: Format) -> Extracted {
        if format != Format::Markdown {
            self.settle_floating();
            self.text.truncate(self.text.trim_end().len());
        }
        let end = self.text.len() as u32;
        let garbled = self.layout.unread.iter_mut().flat_map(|unread| &mut unread.garbled);
        for place in garbled.flat_map(|span| [&mut span.start, &mut span.end]).chain(&mut self.layout.pages) {
            *place = end.min(*place);
        }
        Extracted { text: self.text, layout: self.layout, format, properties: self.properties }
    }
}
