//! Collects what a reader finds into one text, and keeps the spans of its parts.

use std::mem;

use super::figures::Seat;
use super::look::{Look, Paint};
use super::structure::{Hints, cites_a_work, takes_note};
use super::{encoding, figures, refusal};
use crate::Limits;
use crate::error::{Error, Result};
use crate::model::{
    ByteSpan, Extracted, Figure, Format, Hidden, Hiding, Layout, Properties, Region, RegionKind, Unread,
};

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
/// A block quotation is set in by half an inch or a centimetre, and a list by less.
const BLOCK_INDENT_POINTS: f32 = 20.0;
/// A first cell with more words says something of its own.
const ROW_HEADING_WORDS: usize = 3;

/// A path or an address, as the document gives it.
pub enum Link {
    /// LaTeX's `\input` and the like.
    Text(String),
    Picture(String),
}

#[derive(Default)]
pub struct Builder {
    text: String,
    layout: Layout,
    pub properties: Properties,
    paragraph_start: usize,
    first_page_end: Option<usize>,
    backdrop: u8,
    /// The paragraphs that are set in from the margin.
    indented: Vec<ByteSpan>,
    is_indented: bool,
    /// Where the last row of a table ended.
    row_end: Option<usize>,
    /// Letters marked hidden inside the current word.
    wedges: String,
    /// Text boxes, which wait for the end of the body.
    floating: Vec<Builder>,
    /// Files inside this one, by name, which are read after it.
    pub enclosed: Vec<(String, Vec<u8>)>,
    /// Files that this one only names.
    pub links: Vec<Link>,
    figures: Vec<Figure>,
}

/// Whether the first cell of a row only names that row.
pub fn is_row_heading(cell: &str) -> bool {
    !cell.starts_with(char::is_lowercase) && cell.split_whitespace().nth(ROW_HEADING_WORDS).is_none()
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
        let (start, hiding) = (self.mark(), look.hiding(if self.backdrop > 0 { Paint::Unknown } else { Paint::WHITE }));
        self.is_indented |= look.indent.is_some_and(|points| points >= BLOCK_INDENT_POINTS);
        self.write(text, hiding);
        if look.raised == Some(true)
            && hiding.is_none()
            && text.chars().all(|c| c.is_ascii_digit() || ",-– ".contains(c))
        {
            self.raised_number(start);
        }
    }

    /// A raised number points to a note or a reference. As page furniture it is no part of the word before it.
    fn raised_number(&mut self, start: usize) {
        let end = self.text.trim_end().len() as u32;
        match self.layout.regions.last_mut() {
            Some(last)
                if last.kind == RegionKind::PageFurniture
                    && last.span.range().end + 1 >= start
                    && !self.text[..start].ends_with('\n') =>
            {
                last.span.end = last.span.end.max(end);
            }
            _ if takes_note(&self.text[self.paragraph_start.min(start)..start]) => {
                self.label(RegionKind::PageFurniture, start)
            }
            _ => {}
        }
    }

    /// Ends a table's row that began at `mark`. The first row with two cells holds the headings; one above it is a title.
    pub fn end_row(&mut self, mark: usize) {
        let cells = self.layout.regions.iter().rev().take_while(|region| region.span.range().start >= mark);
        let goes_on = self
            .row_end
            .is_some_and(|end| self.text.get(end..mark).is_some_and(|between| between.trim_start().is_empty()));
        let cells = Vec::from_iter(cells.filter(|region| region.kind == RegionKind::TableCell).map(|cell| cell.span));
        let is_head = !goes_on && cells.len() > 1;
        match cells.last() {
            _ if is_head => self.label(RegionKind::TableHead, mark),
            Some(&span) if is_row_heading(span.of(&self.text)) => {
                self.layout.regions.push(Region { kind: RegionKind::TableHead, span })
            }
            _ => {}
        }
        self.row_end = (goes_on || is_head).then_some(self.text.len());
    }

    pub fn indent(&mut self, start: usize, end: usize) {
        self.indented.extend(self.trimmed(start, end));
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
        if mem::take(&mut self.is_indented) {
            self.indent(self.paragraph_start, self.text.len());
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

    /// Starts the next page of a format that has pages.
    pub fn start_page(&mut self) {
        self.row_end = None;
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

    /// A picture that is given by its address: one that the address holds, or one that it only links to.
    pub fn picture_at(&mut self, address: &str) {
        match encoding::inline_picture(address) {
            Some(picture) => self.enclose("a picture", picture),
            // These name a part of the same message or notebook.
            None if ["cid:", "attachment:"].iter().any(|scheme| address.starts_with(scheme)) => {}
            None => self.links.extend((!address.is_empty()).then(|| Link::Picture(address.to_owned()))),
        }
    }

    pub fn show(&mut self, shown: impl IntoIterator<Item = Figure>) {
        self.figures.extend(shown.into_iter().take(figures::MOST_PICTURES - self.figures.len()));
    }

    /// Where a picture that is met now stands.
    pub fn seat(&self) -> Seat {
        let is_opening = self.first_page_end.is_none() && self.text.len() < COVER_BYTES && !self.text.contains(". ");
        if is_opening { Seat::Opening } else { Seat::Body }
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
        self.links.extend(other.links);
        self.show(other.figures);
        self.indented.extend(other.indented.into_iter().map(moved));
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

    pub fn into_extracted(mut self, format: Format) -> (Extracted, Hints) {
        if format != Format::Markdown {
            self.settle_floating();
            self.text.truncate(self.text.trim_end().len());
        }
        let end = self.text.len() as u32;
        let garbled = self.layout.unread.iter_mut().flat_map(|unread| &mut unread.garbled);
        for place in garbled.flat_map(|span| [&mut span.start, &mut span.end]).chain(&mut self.layout.pages) {
            *place = end.min(*place);
        }
        let figures = figures::distinct(self.figures);
        let hints = Hints { first_page_end: self.first_page_end, indented: self.indented };
        (Extracted { text: self.text, layout: self.layout, format, properties: self.properties, figures }, hints)
    }
}
