//! Turns lines placed on pages, from a PDF or from OCR, into running text.

mod hyphens;
mod indents;
mod margins;
mod paragraphs;
mod tables;

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use hyphens::Hyphens;

use super::builder::Builder;
use crate::model::{ByteSpan, Figure, Hiding, RegionKind};

/// Text this much larger than the body is a heading, if it is short.
const HEADING_SIZE: f32 = 1.14;
const HEADING_BYTES: usize = 200;
/// Prose has this many words, in lines of that many or more. A logo and a chart's labels have fewer.
const PROSE_WORDS: usize = 9;
const PROSE_LINE_WORDS: usize = 3;
/// A list of pages is cut short after this many runs.
const RUNS_NAMED: usize = 12;

#[derive(Default)]
pub struct Page {
    pub lines: Vec<Line>,
    pub height: f32,
    pub is_ocr: bool,
    /// Why the page is not checked, as a clause about several pages. Its lines may be some of its text.
    pub unread: Option<String>,
    /// The lines are not language.
    pub is_garbled: bool,
    pub figures: Vec<Figure>,
}

/// Distances are in points, from the top left of the page as the line is read.
#[derive(Default)]
pub struct Line {
    pub text: String,
    /// Sorted, and not overlapping.
    pub marks: Vec<(Range<usize>, Mark)>,
    pub gaps: Vec<Gap>,
    pub left: f32,
    pub right: f32,
    pub y: f32,
    pub size: f32,
    /// The file says that the line is not part of the content.
    pub is_artifact: bool,
    pub role: Role,
}

/// A space in a line that is wide enough to part two cells.
pub struct Gap {
    /// The byte of the line after it.
    pub at: usize,
    pub from: f32,
    pub to: f32,
}

/// A line, and the index of its page.
type Placed<'a> = (usize, &'a Line);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    Hidden(Hiding),
    /// A raised number that points to a note.
    NoteNumber,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Body,
    Header,
    Footer,
    Note,
}

impl Line {
    pub fn is_hidden(&self) -> bool {
        self.marks.iter().any(|(range, mark)| matches!(mark, Mark::Hidden(_)) && range.len() * 2 > self.text.len())
    }
}

/// Whether lines of text are more than a figure's labels.
pub fn is_prose<'a>(lines: impl Iterator<Item = &'a str>) -> bool {
    let words = |line: &str| {
        let spaced = line.split(' ').filter(|word| word.contains(char::is_alphabetic)).count();
        spaced.max(line.chars().filter(|c| is_ideographic(*c)).count() / 2)
    };
    lines.map(words).filter(|count| *count >= PROSE_LINE_WORDS).sum::<usize>() >= PROSE_WORDS
}

impl Page {
    pub fn damaged() -> Self {
        Self { unread: Some("they are damaged; ask for the file again".to_owned()), ..Self::default() }
    }

    /// In bytes of text.
    pub fn length(&self) -> usize {
        self.lines.iter().map(|line| line.text.len()).sum()
    }

    pub fn has_prose(&self) -> bool {
        is_prose(self.lines.iter().map(|line| &*line.text))
    }

    /// Puts lines before the first line that lies under them.
    pub fn insert(&mut self, block: Vec<Line>) {
        let Some(last) = block.last() else { return };
        let is_under = |line: &Line| {
            line.role == Role::Body && line.y > last.y && line.left < last.right && last.left < line.right
        };
        let at = self.lines.iter().position(is_under).unwrap_or(self.lines.len());
        self.lines.splice(at..at, block);
    }

    pub fn scale_to(&mut self, height: f32) {
        let factor = height / self.height.max(1.0);
        self.height = height;
        for line in &mut self.lines {
            for distance in [&mut line.left, &mut line.right, &mut line.y, &mut line.size] {
                *distance *= factor;
            }
        }
    }

    fn with_role(&self, role: Role) -> impl Iterator<Item = &Line> {
        self.lines.iter().filter(move |line| line.role == role)
    }
}

/// Chinese and Japanese characters and punctuation, which are written without spaces.
pub fn is_ideographic(letter: char) -> bool {
    matches!(letter, '\u{2e80}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{fe10}'..='\u{fe4f}' | '\u{ff01}'..='\u{ff9f}')
}

/// "page 2", or "pages 2-4, 7". The numbers rise.
fn name_pages(numbers: &[usize]) -> String {
    let name = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    let mut runs: Vec<_> = numbers.chunk_by(|a, b| a + 1 == *b).map(name).collect();
    if runs.len() > RUNS_NAMED {
        runs.splice(RUNS_NAMED.., ["and others".to_owned()]);
    }
    format!("{} {}", if numbers.len() == 1 { "page" } else { "pages" }, runs.join(", "))
}

/// The body size: the one that most letters have.
fn usual_size<'a>(lines: impl Iterator<Item = &'a Line>) -> f32 {
    let mut letters = BTreeMap::<u32, usize>::new();
    for line in lines {
        *letters.entry((line.size * 4.0).round() as u32).or_default() += line.text.len();
    }
    letters.into_iter().max_by_key(|(_, count)| *count).map_or(0.0, |(quarters, _)| quarters as f32 / 4.0)
}

pub fn flow(mut pages: Vec<Page>) -> Builder {
    let body_size = usual_size(pages.iter().flat_map(|page| &page.lines));
    margins::find_furniture(&mut pages);
    // Notes can outweigh the body, but not at the top of the pages. Far larger type there is a title.
    let upper = usual_size(pages.iter().flat_map(|page| page.lines.iter().filter(|line| line.y < page.height / 3.0)));
    pages.iter_mut().for_each(|page| margins::find_notes(page, body_size.max(upper.min(1.3 * body_size))));
    let hyphens = Hyphens::new(&pages);
    let mut writer =
        Writer { pages: &pages, hyphens, out: Builder::default(), starts: Vec::new(), notes: VecDeque::new() };
    let body: Vec<_> = pages
        .iter()
        .enumerate()
        .flat_map(|(at, page)| page.with_role(Role::Body).map(move |line| (at, line)))
        .collect();
    let mut places = Vec::with_capacity(body.len());
    for paragraph in paragraphs::split(&body) {
        // Notes go before a paragraph that runs on to the next page, so that they stay on their own.
        if let [(first_page, _), ..] = paragraph
            && let [.., (last_page, _)] = paragraph
        {
            writer.turn_to(*first_page, true);
            writer.write_notes(*last_page);
        }
        let is_large = paragraph.iter().all(|(_, line)| line.size > body_size * HEADING_SIZE);
        let is_short = paragraph.iter().map(|(_, line)| line.text.len()).sum::<usize>() <= HEADING_BYTES;
        let start = writer.out.mark();
        places.extend(writer.write_lines(paragraph));
        if is_large && is_short {
            writer.out.label(RegionKind::Heading, start);
        }
        writer.out.end_paragraph(None);
    }
    writer.turn_to(pages.len(), true);
    writer.report_unread();
    writer.out.show(pages.iter().flat_map(|page| &page.figures).cloned());
    for block in indents::find(&body) {
        writer.out.indent(places[block.start].start, places[block.end - 1].end);
    }
    for (kind, from, to) in tables::find(&body) {
        let byte = |(line, at): tables::Spot| places[line].end.min(places[line].start + at);
        writer.out.label_range(kind, byte(from), byte(to));
    }
    writer.out
}

struct Writer<'a> {
    pages: &'a [Page],
    hyphens: Hyphens<'a>,
    out: Builder,
    /// Where each page begun so far starts.
    starts: Vec<usize>,
    /// The pages whose notes are still to be written.
    notes: VecDeque<usize>,
}

impl Writer<'_> {
    /// Closes the pages before `target` and opens that one. Inside a paragraph it leaves no blank line.
    fn turn_to(&mut self, target: usize, between_paragraphs: bool) {
        while self.starts.len() <= target {
            let next = self.starts.len();
            if between_paragraphs {
                self.write_notes(next);
            }
            if let Some(previous) = next.checked_sub(1) {
                self.write_furniture(previous, Role::Footer, between_paragraphs);
            }
            self.starts.push(self.out.mark());
            if let Some(page) = self.pages.get(next) {
                self.out.start_page();
                self.write_furniture(next, Role::Header, between_paragraphs);
                self.notes.push_back(next);
                if page.is_ocr {
                    self.out.read_by_ocr(next as u32 + 1);
                }
            }
        }
    }

    fn write_furniture(&mut self, page: usize, role: Role, between_paragraphs: bool) {
        let start = self.out.mark();
        for line in self.pages[page].with_role(role) {
            self.write(line, 0..line.text.len());
            self.out.line();
        }
        self.out.label(RegionKind::PageFurniture, start);
        if between_paragraphs {
            self.out.end_paragraph(None);
        }
    }

    fn write_notes(&mut self, before_page: usize) {
        while let Some(page) = self.notes.pop_front_if(|page| *page < before_page) {
            let lines: Vec<_> = self.pages[page].with_role(Role::Note).map(|line| (page, line)).collect();
            for note in lines.chunk_by(|_, (_, next)| !margins::opens_note(next)) {
                self.write_lines(note);
                self.out.end_paragraph(Some(RegionKind::Note));
            }
        }
    }

    /// Gives the place of each line in the text.
    fn write_lines(&mut self, lines: &[Placed]) -> Vec<Range<usize>> {
        let (mut written, mut places) = (0, Vec::with_capacity(lines.len()));
        for (index, &(page, line)) in lines.iter().enumerate() {
            let start = self.out.mark().saturating_sub(written);
            let Some(&(next_page, next)) = lines.get(index + 1) else {
                self.write(line, written..line.text.len());
                places.push(start..self.out.mark());
                break;
            };
            let kept = self.hyphens.join(&line.text, &next.text);
            self.write(line, written..kept.unwrap_or(line.text.len()));
            places.push(start..self.out.mark());
            // The rest of a split word comes before any page furniture.
            written = if kept.is_some() { next.text.find(char::is_whitespace).unwrap_or(next.text.len()) } else { 0 };
            self.write(next, 0..written);
            if next_page != page {
                self.out.line();
                self.turn_to(next_page, false);
            } else if kept.is_none() && next.text.starts_with(char::is_lowercase) {
                self.out.space();
            } else if kept.is_none() {
                self.out.line();
            }
        }
        places
    }

    fn write(&mut self, line: &Line, part: Range<usize>) {
        let slice = |start: usize, end: usize| line.text.get(start.max(part.start)..end.min(part.end)).unwrap_or("");
        let mut at = 0;
        for (range, mark) in &line.marks {
            self.out.write(slice(at, range.start), None);
            let start = self.out.mark();
            match mark {
                Mark::Hidden(how) => self.out.write(slice(range.start, range.end), Some(*how)),
                Mark::NoteNumber => {
                    self.out.write(slice(range.start, range.end), None);
                    self.out.label(RegionKind::PageFurniture, start);
                }
            }
            at = range.end;
        }
        self.out.write(slice(at, part.end), None);
    }

    fn report_unread(&mut self) {
        let mut causes = BTreeMap::<&str, (Vec<usize>, Vec<ByteSpan>)>::new();
        for ((number, page), &[start, end]) in (1..).zip(self.pages).zip(self.starts.array_windows()) {
            if let Some(cause) = &page.unread {
                let (numbers, garbled) = causes.entry(cause).or_default();
                numbers.push(number);
                garbled.extend(page.is_garbled.then_some(ByteSpan::new(start, end)));
            }
        }
        for (cause, (numbers, garbled)) in causes {
            let (count, total, named) = (numbers.len(), self.pages.len(), name_pages(&numbers));
            self.out.not_read(format!("{count} of {total} pages not checked ({named}): {cause}"), garbled);
        }
    }
}
