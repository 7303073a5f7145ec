//! Finds a cover page: short lines at the very start that name a student, a course or a teacher.

use std::sync::LazyLock;

use regex::bytes::{RegexSet, RegexSetBuilder};

use super::{Line, ends_sentence, word_count};
use crate::model::ByteSpan;

const MOST_WORDS: usize = 150;
const MOST_LINES: usize = 30;
/// A line of this many words that ends with a full stop is prose, and so is any line of the second length.
const SENTENCE_WORDS: usize = 8;
const TITLE_WORDS: usize = 30;
/// The weight of cues needed where the lines have a page to themselves, and where they do not.
const OWN_PAGE_WEIGHT: u32 = 2;
const SHARED_PAGE_WEIGHT: u32 = 4;

/// Each counts once. Those that only course work has weigh two; those that any web page may have weigh one.
const CUES: [(u32, &str); 9] = [
    (2, r"^(student|candidate|matriculation|registration|roll)('s)? ?(name|id|number|no\b|#|:)"),
    (2, r"^(course|module|unit|class|assignment)( (name|title|code|number))?( ?:|$)|^(?-i:[A-Z]{2,4} ?\d{3,4})\b"),
    (2, r"^(instructor|tutor|lecturer|supervisor|teacher|advis[eo]r)('s)?( name)?( ?:|$)|^professor\b|^submitted to"),
    (2, r"^(word count|due date|date due|submission date|date of submission|institutional affiliation)\b"),
    (2, r"partial fulfill?ment|^an? (thesis|dissertation) (submitted|presented)"),
    (1, r"\b(university|college|institute|polytechnic|school of|department of|faculty of)\b"),
    (1, r"^(name|author) ?:|^(submitted |prepared |written )?by\b"),
    (1, r"^(dr|prof)\.? "),
    (1, r"^date ?:|^(\d+\w* )?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*\.?,? (\d+\w*,? )?\d{4}$"),
];

pub static CUE_SET: LazyLock<RegexSet> = LazyLock::new(|| {
    let mut builder = RegexSetBuilder::new(CUES.map(|(_, pattern)| pattern));
    builder.unicode(false).case_insensitive(true).build().expect("the patterns are valid")
});

pub fn find(text: &str, lines: &[Line], first_page_end: Option<usize>) -> Option<ByteSpan> {
    let opening = &lines[..before_prose(lines)];
    let page = first_page_end.map(|end| &lines[..lines.partition_point(|line| line.start < end)]);
    let own_page = page.filter(|page| page.len() <= opening.len());
    let candidates = own_page.unwrap_or(opening);
    if candidates.len() < 3 {
        return None;
    }
    let (mut found, mut last_cue) = ([false; CUES.len()], 0);
    for line in candidates {
        for cue in CUE_SET.matches(line.text.as_bytes()) {
            (found[cue], last_cue) = (true, line.end());
        }
    }
    let weights = || CUES.iter().zip(found).filter(|(_, found)| *found).map(|((weight, _), _)| *weight);
    let weight: u32 = weights().sum();
    let end = match own_page {
        Some(page) if weight >= OWN_PAGE_WEIGHT => page.last()?.end(),
        None if weight >= SHARED_PAGE_WEIGHT && weights().any(|weight| weight > 1) => last_cue,
        _ => return None,
    };
    // A cover covers something.
    (end < text.trim_end().len() || own_page.is_some()).then_some(ByteSpan::new(candidates.first()?.start, end))
}

/// How many lines come before the first sentence.
fn before_prose(lines: &[Line]) -> usize {
    let (mut count, mut words) = (0, 0);
    let lines = &lines[..lines.len().min(MOST_LINES)];
    for wrapped in lines.chunk_by(|line, next| !next.opens && is_wrapped(line.text, next.text)) {
        if wrapped.iter().map(|line| line.text.len()).sum::<usize>() > TITLE_WORDS * 10 {
            break;
        }
        let length: usize = wrapped.iter().map(|line| word_count(line.text)).sum();
        let is_sentence = length >= SENTENCE_WORDS && wrapped.last().is_some_and(|line| ends_sentence(line.text));
        let is_title = count == 0 && wrapped.last().is_some_and(|line| line.text.ends_with('?'));
        let is_formula = || wrapped.iter().any(|line| line.text.contains("partial fulfil"));
        words += length;
        if words > MOST_WORDS || (length > TITLE_WORDS || is_sentence && !is_title) && !is_formula() {
            break;
        }
        count += wrapped.len();
    }
    count
}

fn is_wrapped(line: &str, next: &str) -> bool {
    const FULL_LINE: usize = 60;
    line.len() >= FULL_LINE && next.len() >= FULL_LINE
        || line.len() >= FULL_LINE / 2 && next.starts_with(char::is_lowercase)
}
