//! Finds reference lists, with or without a title. A list ends where prose resumes.

use std::sync::LazyLock;

use regex::Regex;

use super::{Line, ends_sentence, is_titled, prose_words, word_count};
use crate::model::ByteSpan;

const TITLES: [&str; 42] = [
    "references",
    "reference",
    "reference list",
    "references list",
    "reference page",
    "list of references",
    "references cited",
    "cited references",
    "references and notes",
    "notes and references",
    "references and bibliography",
    "bibliography and references",
    "bibliography",
    "select bibliography",
    "selected bibliography",
    "annotated bibliography",
    "works cited",
    "work cited",
    "cited works",
    "works consulted",
    "literature cited",
    "literature",
    "sources",
    "sources cited",
    "sources consulted",
    "sources used",
    "list of sources",
    "primary sources",
    "secondary sources",
    "citations",
    "further reading",
    "reading list",
    "endnotes",
    "literaturverzeichnis",
    "literatur",
    "bibliographie",
    "références",
    "referencias",
    "referências",
    "bibliografía",
    "bibliografia",
    "список литературы",
];
/// The fewest unmistakable entries that make a list where there is no title.
const UNTITLED_ENTRIES: usize = 3;
/// Subheadings and pieces of wrapped entries come between entries, but never more than this many.
const SCRAP_RUN: usize = 3;
const SCRAP_WORDS: usize = 20;
/// A paper by twenty authors takes about this many words.
const ENTRY_WORDS: usize = 100;
/// Hardly any title has more lower-case words, and most paragraphs do.
const TITLE_WORDS: usize = 28;
/// A title may be a whole sentence, with this many of the words that mark prose.
const SENTENCE_TITLE_PROSE: usize = 7;
/// A longer line was not wrapped, so the next line starts something new.
const WRAPPED_BYTES: usize = 160;

fn pattern(source: &str) -> Regex {
    // Small classes, since Unicode's own take milliseconds to compile.
    let source = source.replace("<U>", "[A-ZÀ-ÞĀ-žА-Я]").replace("<L>", "[A-Za-zÀ-žА-я'’-]");
    Regex::new(&source).expect("the patterns are valid")
}

/// How entries start, after any number or bullet.
pub static OPENING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:\[[0-9A-Za-z+]+\]|\(?[0-9]+[.)]?|[-*•])?[ \t]*(?:",
        // "Doe, J." and "van Doe, J."
        r"(?:(?:van|von|de|der|den|di|la|al|el) )*<U><L>+(?: <U><L>+)?, ?<U>[.,( ]",
        // "Doe, Jane." and "Doe, Jane Q., and"
        r"|<U><L>+, <U><L>+(?: <U><L>*)?(?:\.|, (?:and|et al|ed|[12])| \(| and <U>)",
        // "Doe JQ," and "J. Q. Doe,"
        r"|<U><L>+ [A-Z]{1,3}(?:[,.]| \()|(?:<U>\.[ -]?)+<U><L>+(?:[,.]| and | et al)",
        // "Jane Doe and John Roe. 2004."
        r"|<U><L>+(?:,? (?:and|<U><L>*\.?))+\. [12][0-9]{3}[a-z]?\. ",
        // "World Health Organization (2004) Title"
        r"|<U><L>+(?:,? (?:of|for|and|the|&|et al\.?|<U><L>*))*[.,]? \((?:[12][0-9]{3}[a-z]?|n\.d\.)(?:, [^)]+)?\)",
        r#"(?:[.,:]| ['"‘“*_]| <U>))"#,
    ))
});
pub static YEAR: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?-u:\b)(?:1[5-9]|20)[0-9]{2}[a-z]?(?-u:\b)|n\.d\.|[Ii]n press|forthcoming"));
/// Where a work appeared.
static IMPRINT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?-u:\b)(?:pp?\. ?[0-9]|[Vv]ol\.|[Nn]o\. ?[0-9]|doi|DOI|ISBN|arXiv|https?:|www\.|Retrieved|Accessed|[Ee]ds?\.",
        r"|edn|Available (?:at|from)|Press|UP,|Journal|Review|Publi(?:sh|cat)|Proceedings|Books|Print\.|Web\.)",
        r"|[0-9] ?\([0-9]+\)|[,:] ?[0-9]+ ?[-–] ?[0-9]+|[.,)] <U><L>+(?:,? <U><L>*)*: <U>",
        r"|\([12][0-9]{3}[a-z]?\)\.|\. <U>[^.]*, [12][0-9]{3}\.?$",
    ))
});

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Grade {
    Prose,
    /// Short, with no sign either way.
    Scrap,
    /// An entry, if it stands in a list.
    Likely,
    Entry,
}

pub fn could_be_entry(text: &str) -> bool {
    grade(text) >= Grade::Likely
}

pub fn find(text: &str, lines: &[Line]) -> Vec<ByteSpan> {
    let (mut spans, mut rest, mut had_title) = (Vec::new(), lines, false);
    while let Some((first, after)) = rest.split_first() {
        let titled = is_titled(first.text, &TITLES);
        if !titled && !opens_entry(first.text) {
            rest = after;
            continue;
        }
        let candidates = if titled { after } else { rest };
        let list = list(text, candidates, first.is_note);
        // After a titled list a single entry is enough, as in an annotated bibliography.
        let is_list = match titled {
            true => list.entries > 0 || list.likely > 1,
            false => list.entries >= if had_title { 1 } else { UNTITLED_ENTRIES },
        };
        if is_list {
            spans.push(ByteSpan::new(first.start, candidates[list.lines - 1].end()));
            had_title |= titled;
        }
        rest = if list.lines > 0 && (is_list || !titled) { &candidates[list.lines..] } else { after };
    }
    spans
}

/// Most lines fail on their first bytes, which spares compiling the pattern for most texts.
fn opens_entry(line: &str) -> bool {
    let head = &line.as_bytes()[..line.len().min(64)];
    let hint = |[mark, space, next]: &[u8; 3]| match mark {
        b',' | b'.' => *space == b' ' && !next.is_ascii_lowercase() || space.is_ascii_uppercase(),
        _ => *space == b'(',
    };
    head.array_windows().any(hint) && OPENING.is_match(line)
}

#[derive(Default)]
struct List {
    lines: usize,
    entries: usize,
    likely: usize,
}

/// The list at the start of `lines`, up to its last entry.
fn list(text: &str, lines: &[Line], in_notes: bool) -> List {
    let (mut list, mut seen, mut scraps) = (List::default(), 0, 0);
    while let Some(first) = lines.get(seen) {
        let length = piece_length(&lines[seen..]);
        let piece = &text[first.start..lines[seen + length - 1].end()];
        seen += length;
        if first.is_note != in_notes {
            break;
        }
        match grade(piece) {
            Grade::Prose => break,
            // The end of a wrapped entry, such as its publisher.
            Grade::Scrap if scraps == 0 && list.lines > 0 && !first.opens && is_tail(piece) => {}
            Grade::Scrap if scraps == SCRAP_RUN => break,
            Grade::Scrap => {
                scraps += 1;
                continue;
            }
            Grade::Likely => list.likely += 1,
            Grade::Entry => list.entries += 1,
        }
        (list.lines, scraps) = (seen, 0);
    }
    list
}

fn is_tail(piece: &str) -> bool {
    piece.ends_with('.') && word_count(piece) <= 4 && prose_words(piece) == 0
}

/// How many lines make up the first entry or sentence.
fn piece_length(lines: &[Line]) -> usize {
    const MOST: usize = 12;
    let has_year = |count: usize| lines[..count].iter().any(|line| YEAR.is_match(line.text));
    let continues = |&(index, [line, next]): &(usize, &[Line; 2])| {
        let is_closed = ends_sentence(line.text) || line.text.ends_with(|c: char| c.is_ascii_digit() || c == '/');
        let in_authors = || line.text.ends_with([',', '&']) || line.text.ends_with(" and");
        !next.opens
            && (next.text.starts_with(char::is_lowercase)
                || (line.text.len() <= WRAPPED_BYTES || !is_closed && next.text.len() <= WRAPPED_BYTES)
                    && (in_authors()
                        || !opens_entry(next.text)
                            && (!is_closed || opens_entry(lines[0].text) && !has_year(index + 1))))
    };
    1 + lines.array_windows().enumerate().take(MOST).take_while(continues).count()
}

/// "Similarly, Doe (2019) argues" opens like "Doe, Jane (2019) Title", but a verb follows the year.
fn cites_in_passing(piece: &str) -> bool {
    let Some((names, rest)) = piece.split_once(" (") else { return false };
    let Some((citation, rest)) = rest.split_once(") ") else { return false };
    let next = rest.split([' ', ',']).next().unwrap_or_default();
    !names.trim_end_matches(" al.").contains('.')
        && citation.starts_with(['1', '2'])
        && YEAR.is_match(citation)
        && next.len() > 2
        && next.chars().all(char::is_lowercase)
}

fn grade(piece: &str) -> Grade {
    if piece.len() > ENTRY_WORDS * 12 {
        return Grade::Prose;
    }
    let (words, prose) = (word_count(piece), prose_words(piece));
    let piece = &piece.split_whitespace().collect::<Vec<_>>().join(" ");
    let is_lower = |word: &&str| word.starts_with(char::is_lowercase);
    let lower = piece.split(' ').filter(is_lower).count();
    if words > ENTRY_WORDS || lower > TITLE_WORDS + 10 || prose > SENTENCE_TITLE_PROSE || cites_in_passing(piece) {
        return Grade::Prose;
    }
    let (opens, year, imprints) = (OPENING.is_match(piece), YEAR.is_match(piece), IMPRINT.find_iter(piece).count());
    let is_title_like = lower * 2 <= words;
    // A sentence names a year and a journal too, but it does not set them off with full stops.
    let has_parts = piece.contains(". ") || piece.contains("http") || piece.starts_with('[');
    match (opens, year, imprints) {
        (true, true, 2..) => Grade::Entry,
        (true, true, 1) if prose <= SENTENCE_TITLE_PROSE / 2 => Grade::Entry,
        (true, true, 0) | (true, false, 1..) if prose <= 1 => Grade::Likely,
        (false, true, 1..) | (false, false, 2..) if prose <= 1 && lower <= TITLE_WORDS && has_parts => Grade::Likely,
        (_, true, _) | (_, _, 1..) if prose == 0 && (is_title_like || piece.starts_with('[')) => Grade::Likely,
        _ if words <= SCRAP_WORDS && (is_title_like && prose == 0 || words <= 4 || opens) => Grade::Scrap,
        _ => Grade::Prose,
    }
}
