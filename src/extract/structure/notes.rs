//! Finds the citations in footnotes and endnotes, as law and history write them. Prose in a note is left alone.

use std::ops::Range;

use foldhash::HashMap;

use super::{Line, is_titled};
use crate::matching::text::citations::{RAISED_DIGITS, has_citation, has_locator, has_year_and_page};
use crate::model::{ByteSpan, Region, RegionKind};

/// A clause of a citation has at most this many words, and so many small ones that are not connectives.
const CLAUSE_WORDS: usize = 60;
const PLAIN_WORDS: usize = 4;
/// More words than this between quotation marks are a quotation, and no title.
const TITLE_WORDS: usize = 20;
/// A title in capitals may hold so many of the words that mark prose.
const TITLE_PROSE: usize = 3;
const TITLES: [&str; 4] = ["notes", "footnotes", "endnotes", "end notes"];
const CONNECTIVES: &str = "a an the and or of in on for to at by with from after before under de la le du des der \
    die das und von van et al ed eds edn edited trans translated rev repr vol vols no nos p pp ch chap para paras \
    art s ss sch reg n fn f ff v vs see also generally cf e.g esp ibid id idem op cit loc supra infra note above \
    quoted cited accessed available last modified retrieved per";

/// Whether a raised number after `before` points to a note or a reference.
/// True at the start of a note and after a word or its punctuation, and false after the "m" of square metres.
pub fn takes_note(before: &str) -> bool {
    let word = before.trim_end_matches(|c: char| !c.is_alphanumeric());
    before.is_empty()
        || word.chars().rev().take(3).filter(|c| c.is_alphabetic()).count() == 3
        || before.ends_with(['.', ',', '”', '"'])
}

/// Whether a note names a work, so that it cites the words before its mark.
pub fn cites_a_work(note: &str) -> bool {
    has_citation(note) || !citations(note).is_empty() || note.contains('(') && has_locator(note)
}

/// The typed notes, the references in all notes, and the raised numbers that point to citing notes. `regions` is sorted.
pub fn find(text: &str, lines: &[Line], regions: &[Region]) -> Vec<Region> {
    let of_kind = |kind| regions.iter().filter(move |region| region.kind == kind).map(|region| region.span);
    let (mut found, mut numbered) = (Vec::new(), HashMap::<&str, Vec<(u32, bool)>>::default());
    let mut notes: Vec<_> = of_kind(RegionKind::Note).collect();
    let typed = typed_notes(lines, &of_kind(RegionKind::PageFurniture).collect::<Vec<_>>());
    found.extend(typed.iter().map(|&span| Region { kind: RegionKind::Note, span }));
    notes.extend(typed);
    notes.sort_unstable();
    for note in notes {
        let (start, written) = (note.start as usize, note.of(text));
        let spans = citations(written).into_iter().map(|at| ByteSpan::new(start + at.start, start + at.end));
        found.extend(spans.map(|span| Region { kind: RegionKind::References, span }));
        if let Some(number) = leading_number(written) {
            numbered.entry(number).or_default().push((note.start, cites_a_work(written)));
        }
    }
    let points_to_citation = |mark: &ByteSpan| {
        let written = Some(mark.of(text)).filter(|written| written.len() <= 8)?;
        // Numbers may start again on each page, and a page's notes may stand before its last paragraph.
        let notes = numbered.get(leading_number(written)?)?;
        let next = notes.partition_point(|(start, _)| *start < mark.start);
        let near = notes[next.saturating_sub(1)..].iter().take(2);
        near.min_by_key(|(start, _)| start.abs_diff(mark.start)).map(|(_, cites)| *cites)
    };
    let marks = of_kind(RegionKind::PageFurniture).filter(|mark| points_to_citation(mark) == Some(true));
    // A page number stands on a line of its own.
    let marks = marks.filter(|mark| text.get(..mark.start as usize).is_some_and(|before| !before.ends_with('\n')));
    found.extend(marks.map(|span| Region { kind: RegionKind::NoteMark, span }));
    found
}

/// Notes that no markup names: lines that open with a raised number, or with any number under a title such as "Notes".
fn typed_notes(lines: &[Line], furniture: &[ByteSpan]) -> Vec<ByteSpan> {
    let (mut found, mut is_open, mut under_title) = (Vec::<ByteSpan>::new(), false, false);
    for line in lines.iter().filter(|line| !line.is_note) {
        under_title |= is_titled(line.text, &TITLES);
        let is_raised = || furniture.binary_search_by_key(&(line.start as u32), |span| span.start).is_ok();
        let is_numbered = line.text.starts_with(RAISED_DIGITS)
            || leading_number(line.text).is_some_and(|number| number.len() <= 3) && (under_title || is_raised());
        is_open = is_numbered || is_open && !line.opens;
        match found.last_mut() {
            _ if is_numbered => found.push(ByteSpan::new(line.start, line.end())),
            Some(note) if is_open => note.end = line.end() as u32,
            _ => {}
        }
    }
    found
}

fn leading_number(text: &str) -> Option<&str> {
    text.trim_start_matches(['[', '^']).split(|c: char| !c.is_ascii_digit()).next().filter(|digits| !digits.is_empty())
}

/// Each run of clauses without prose that holds a locator.
fn citations(note: &str) -> Vec<Range<usize>> {
    let clauses: Vec<_> = clauses(note).into_iter().map(|at| (is_prose(&note[at.clone()]), at)).collect();
    let runs = clauses.chunk_by(|a, b| a.0 == b.0).filter(|run| !run[0].0);
    runs.map(|run| run[0].1.start..run[run.len() - 1].1.end).filter(|at| has_locator(&note[at.clone()])).collect()
}

/// Cuts at semicolons and at the full stops that end neither an initial nor an abbreviation.
fn clauses(note: &str) -> Vec<Range<usize>> {
    let (mut found, mut start, mut at) = (Vec::new(), None, 0);
    for piece in note.split_inclusive(char::is_whitespace) {
        let word = piece.trim_end();
        // "(holding that ...)" is the writer's own.
        if word.starts_with('(') && word.ends_with("ing") && !word.contains(char::is_uppercase) {
            found.extend(start.take().map(|start| start..note[..at].trim_end().len()));
        }
        if !word.is_empty() {
            start.get_or_insert(at);
        }
        let stem = word.trim_end_matches(['"', '”', '’']).strip_suffix(['.', '?', '!']);
        let ends = stem.is_some_and(|stem| stem.len() > 3 || stem.ends_with(|c: char| !c.is_alphabetic()));
        if ends || word.ends_with(';') {
            found.extend(start.take().map(|start| start..at + word.len()));
        }
        at += piece.len();
    }
    found.extend(start.map(|start| start..note.trim_end().len()));
    found
}

fn is_prose(clause: &str) -> bool {
    let pieces = clause.split(['"', '“', '”', '‘']).flat_map(|piece| piece.split("’ ")).enumerate();
    let is_title = |(number, piece): &(usize, &str)| number % 2 == 1 && super::word_count(piece) <= TITLE_WORDS;
    let outside: Vec<&str> = pieces.filter(|piece| !is_title(piece)).map(|(_, piece)| piece).collect();
    let words = outside.iter().flat_map(|piece| piece.split_whitespace()).filter(|word| !word.contains('/'));
    let plain = words
        .map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()))
        .filter(|word| word.starts_with(char::is_lowercase) && CONNECTIVES.split(' ').all(|small| small != *word));
    let (plain, all) = (plain.count(), super::word_count(clause));
    let is_quotation = outside.iter().all(|piece| super::word_count(piece) == 0) && super::prose_words(clause) > 0;
    all > CLAUSE_WORDS
        || is_quotation
        || (plain > PLAIN_WORDS || plain > 1 && 2 * plain >= all) && !has_year_and_page(clause)
        || outside.iter().any(|piece| super::prose_words(piece) > 0)
        || super::prose_words(&clause.to_lowercase()) > TITLE_PROSE
}
