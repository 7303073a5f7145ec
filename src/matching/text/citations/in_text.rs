//! Finds the citations in running text, and what each of them names.

use std::ops::Range;

use super::signs::{is_case, is_pinpoint, points_back};
use super::tokens::{Date, QUOTES, Token, date, tokens};
use crate::text::term::is_function_word;

/// Longer brackets hold an aside, not a citation.
const LONGEST_CITATION: usize = 400;
/// How far before a bracket its authors may start, and how far a case's name may reach on each side of its "v".
const NAMES_BYTES: usize = 120;
/// "[2-900]" is no range of references.
const WIDEST_RANGE: u32 = 60;
/// Names that point into the writer's own paper, or to a time.
const POINTERS: [&str; 33] = [
    "figure", "figures", "fig", "figs", "table", "tables", "chapter", "section", "appendix", "equation", "eq", "eqn",
    "exhibit", "step", "part", "level", "grade", "stage", "phase", "type", "group", "week", "day", "year", "question",
    "item", "model", "spring", "fall", "graph", "vol", "refer", "pg",
];
/// Words that may lead into a citation and name nobody.
const SIGNALS: [&str; 14] =
    ["see", "e.g", "eg", "i.e", "cf", "vgl", "also", "source", "adapted", "from", "qtd", "quoted", "cited", "in"];
pub const RAISED_DIGITS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Bracketed,
    /// The names stand before the bracket, as those of a novel or a war also may.
    Narrative,
    /// It is as likely a gloss or a title, unless it names a listed work.
    Doubtful,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target<'a> {
    /// Authors, or a short title.
    Named {
        names: Vec<&'a str>,
        date: Option<Date>,
        form: Form,
    },
    Numbers(Vec<u32>),
    /// A bare page or "ibid.", which lean on a work that was named before.
    Earlier,
    /// An address, a case, an interview or a work known at second hand, none of which a list need hold.
    Outside,
}

#[derive(Clone, Debug)]
pub struct Found<'a> {
    pub place: Range<usize>,
    pub target: Target<'a>,
}

/// Whether `text` holds a citation: "(Lee, 2019)", "Lee (2019)", "(Lee 55)", "[12]", a raised note mark or a URL.
pub fn has_citation(text: &str) -> bool {
    !find(text).is_empty()
}

/// Whether the bracket at byte `at` opens a citation.
pub fn is_citation_at(text: &str, at: usize) -> bool {
    !bracket(text, at).is_empty()
}

/// In order of their starts. One bracket may hold several.
pub fn find(text: &str) -> Vec<Found<'_>> {
    let mut found = Vec::new();
    for (at, byte) in text.bytes().enumerate() {
        let follows = |marks: &[char]| text[..at].ends_with(marks);
        match byte {
            b'(' | b'[' => found.extend(bracket(text, at)),
            b':' if text[at..].starts_with("://") => found.push(Found { place: at..at + 3, target: Target::Outside }),
            b'v' if follows(&[' ']) && (text[at..].starts_with("v ") || text[at..].starts_with("v. ")) => {
                found.extend(case(text, at))
            }
            b'I' if text[at..].starts_with("Id.") && !text[..at].ends_with(char::is_alphanumeric) => {
                found.push(Found { place: at..at + 3, target: Target::Earlier });
            }
            // After a letter, a raised digit is as likely a power.
            0xc2 | 0xe2 if text[at..].starts_with(RAISED_DIGITS) && follows(&['.', ',', '"', '”', '’', '?', '!']) =>
            {
                let end = text.len() - text[at..].trim_start_matches(RAISED_DIGITS).len();
                let digits = text[at..end].chars().filter_map(|c| RAISED_DIGITS.iter().position(|&digit| digit == c));
                let number = digits.take(4).fold(0, |sum, digit| 10 * sum + digit as u32);
                found.push(Found { place: at..end, target: Target::Numbers(vec![number]) });
            }
            _ => {}
        }
    }
    found.sort_by_key(|found| found.place.start);
    found
}

/// The numbers of "3", "3, 5-7" or "3, p. 12".
pub fn numbers(inner: &str) -> Option<Vec<u32>> {
    let listed = inner.split(['p', ':']).next()?.trim_end_matches([' ', ',']);
    let range = |part: &str| {
        let (first, last) = part.split_once(['-', '–']).unwrap_or((part, part));
        let (first, last): (u32, u32) = (first.trim().parse().ok()?, last.trim().parse().ok()?);
        (first > 0 && first <= last && last - first < WIDEST_RANGE).then_some(first..=last)
    };
    Some(listed.split([',', ';']).map(range).collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
}

fn near_before(text: &str, at: usize) -> (usize, Vec<Token<'_>>) {
    let from = text.ceil_char_boundary(at.saturating_sub(NAMES_BYTES));
    let from = text[from..at].rfind("\n\n").map_or(from, |paragraph| from + paragraph);
    (from, tokens(&text[from..at]))
}

/// How many of the last tokens are names, with the small words between them.
fn trailing_names(tokens: &[Token]) -> usize {
    let is_part = |token: &&Token| {
        let is_word = token.is_name()
            || token.is_initials()
            || token.is_joiner()
            || token.is_particle()
            || token.is(&["colleagues", "others", "al's", "al’s", "al.'s", "al.’s"]);
        is_word && (!token.after.contains(['.', ':', ';', '?', ')']) || token.word.len() <= 2)
    };
    let run = &tokens[tokens.len() - tokens.iter().rev().take_while(is_part).count()..];
    run.iter()
        .position(|token| token.is_name() && !is_function_word(&token.word.to_lowercase()))
        .map_or(0, |first| run.len() - first)
}

fn case(text: &str, at: usize) -> Option<Found<'_>> {
    let (from, mut words) = near_before(text, at);
    let (parties, versus) = (trailing_names(&words).max(1), words.len());
    let start = from + words.get(versus.checked_sub(parties)?)?.start;
    words.extend(tokens(&text[at..text.floor_char_boundary(at + NAMES_BYTES)]));
    is_case(&words, versus).then_some(Found { place: start..at + 1, target: Target::Outside })
}

/// A title, "Keynesian (1936)" and "the new Constitution (1958)" have a year too. An author does something, or has
/// company, or is pointed to.
fn narrative_form(earlier: &[Token], names: &[Token], after: &str) -> Form {
    let (Some(last), lead) = (names.last(), earlier.last()) else { return Form::Doubtful };
    let is_title = last.after.contains(QUOTES)
        || names.len() > 1 && lead.is_some_and(|lead| lead.word == "The" || lead.after.contains(':'))
        || names.array_windows::<3>().any(|run| run.iter().all(|word| word.is_name() && word.after.is_empty()));
    let is_derived = last.word.len() > 7 && ["ian", "ist", "ly"].iter().any(|ending| last.word.ends_with(ending));
    let is_author = after.strip_prefix(' ').is_some_and(|next| next.starts_with(char::is_lowercase))
        || names.iter().any(|word| word.is(&["and", "&", "et"]))
        || lead.is_none_or(|lead| lead.is(&["to", "by", "see", "per"]) || lead.after.contains('.'));
    if is_author && !(is_title || is_derived || last.is(&SIGNALS)) { Form::Narrative } else { Form::Doubtful }
}

fn bracket(text: &str, at: usize) -> Vec<Found<'_>> {
    let closer = if text[at..].starts_with('[') { b']' } else { b')' };
    let Some(length) = text[at + 1..].bytes().take(LONGEST_CITATION).position(|byte| byte == closer) else {
        return Vec::new();
    };
    let (inner, whole) = (&text[at + 1..at + 1 + length], at..at + length + 2);
    let one = |target| vec![Found { place: whole.clone(), target }];
    // In a program, "name[20];" is an array.
    if text[..at].ends_with(char::is_alphanumeric) && text[whole.end..].starts_with([';', '=']) && closer == b']' {
        return Vec::new();
    }
    if closer == b']'
        && let Some(numbers) = numbers(inner.trim_start_matches('^'))
    {
        // "[2004]" is a year, and Markdown's "[^1]" points to a note.
        return one(if inner.starts_with('^') || numbers[0] >= 1450 && inner.len() == 4 {
            Target::Earlier
        } else {
            Target::Numbers(numbers)
        });
    }
    let words = tokens(inner);
    let lead = text[text.ceil_char_boundary(at.saturating_sub(NAMES_BYTES))..at].trim_end();
    let follows_quotation = lead.trim_end_matches(['.', ',']).ends_with(QUOTES);
    let is_place =
        |token: &Token| token.is_number() || token.word.len() <= 5 && token.word.chars().all(|c| "IVXivx.".contains(c));
    if let Some((date, length)) = date(&words)
        && words[length..].first().is_none_or(|_| words[length - 1].after.contains([',', ':', ';']))
        && let (from, before) = near_before(text, at)
        && let count @ 1.. = trailing_names(&before)
    {
        let (earlier, before) = before.split_at(before.len() - count);
        let names = before.iter().filter(|token| token.is_name()).map(|token| token.word).collect();
        let form = narrative_form(earlier, before, &text[whole.end..]);
        return vec![Found {
            place: from + before[0].start..whole.end,
            target: Target::Named { names, date: Some(date), form },
        }];
    }
    if words.iter().any(|token| token.word == "v" || token.is(&["communication", "interview", "lecture", "pers"]))
        && words.iter().any(Token::is_name)
    {
        return one(Target::Outside);
    }
    let (mut found, mut rest) = (Vec::<Found>::new(), &words[..]);
    while !rest.is_empty() {
        let (target, length) = part(rest, follows_quotation);
        let place = at + 1 + rest[0].start..at + 1 + rest[length - 1].end();
        rest = &rest[length..];
        // In "Doe, 1952, as cited in Roe, 2005", only the second need be listed.
        let is_second_hand =
            rest.iter().take(4).any(|token| token.is(&["cited", "quoted", "qtd"]) || token.word == "in");
        found.extend(
            target.map(|target| Found { place, target: if is_second_hand { Target::Outside } else { target } }),
        );
    }
    if let Some(first) = found.first_mut() {
        first.place.start = at;
    }
    match found.last_mut() {
        Some(last) => last.place.end = whole.end,
        None if points_back(&words) || is_pinpoint(&words) => return one(Target::Earlier),
        None if follows_quotation && !words.is_empty() && words.iter().all(is_place) => return one(Target::Earlier),
        None => {}
    }
    found
}

/// The work that some of a bracket's tokens name, and how many they are: at least one.
fn part<'a>(tokens: &[Token<'a>], follows_quotation: bool) -> (Option<Target<'a>>, usize) {
    let first = &tokens[0];
    if first.is(&POINTERS) || first.is_month() && tokens.get(1).is_some_and(Token::is_number) {
        return (None, tokens.len().min(2));
    }
    if !(first.is_name() || first.opens_quotation()) || first.is(&SIGNALS) || points_back(tokens) {
        return (None, 1);
    }
    let title = tokens
        .iter()
        .position(|token| token.after.contains(QUOTES))
        .filter(|_| first.opens_quotation())
        .map_or(0, |last| last + 1);
    let is_name = |at: &usize| {
        let token = &tokens[*at];
        *at < title
            || (token.is_name() || token.is_initials() || token.is_joiner() || token.is_particle())
                && date(&tokens[*at..]).is_none()
                && !is_pinpoint(&tokens[*at..])
                && (*at == 0 || !tokens[at - 1].after.contains(';'))
    };
    let length = (0..tokens.len()).take_while(is_name).count().max(1);
    let (named, rest) = tokens.split_at(length);
    let names: Vec<&str> = named
        .iter()
        .filter(|token| token.is_name() || title > 0 && !token.word.is_empty())
        .map(|token| token.word)
        .collect();
    let is_whole = !named[length - 1].is(&["in", "of", "on", "for", "the", "and"]) && !names.is_empty();
    let is_paged = is_pinpoint(rest)
        || matches!(rest, [page] | [page, _] if page.is_number() && rest.iter().all(Token::is_number))
        || rest.first().is_some_and(|page| page.is_number() && page.after == ";");
    let (date, taken) = match date(rest) {
        Some((date, taken)) if is_whole => (Some(date), taken),
        _ if is_whole && length <= 8 && (is_paged || follows_quotation && rest.is_empty()) => (None, 0),
        _ => return (None, length),
    };
    // A bare name may be a speaker or a gloss, and capitals a short title that the writer has coined.
    let is_coined = names.iter().all(|name| !name.contains(char::is_lowercase));
    // "(Leeds: Quay Press, 1966)" names a publisher, and "(Tenn. 1927)" a court.
    let last = &named[length - 1];
    let is_place = named[..length - 1].iter().any(|name| name.after == ":") || last.after == "." && last.is_name();
    let form = if is_place || date.is_none() && (!is_paged || is_coined) { Form::Doubtful } else { Form::Bracketed };
    (Some(Target::Named { names, date, form }), length + taken)
}

#[cfg(test)]
mod tests {
    use super::has_citation;

    #[test]
    fn citations_are_told_from_asides() {
        for cited in [
            "as shown (Lee & Ito, 2019a, p. 4).",
            "Lee et al. (2019) say",
            "so (Lee 55).",
            "so [3, 4].",
            "so.²",
            "“so” (44)",
            "“so” (Lee)",
            "so (OECD 12)",
            "(WHO, n.d.)",
            "(Lee, in press)",
            "(Harbour Trust [HT], no date)",
            "“so” (“Northern Ports” 4)",
            "“so” (2.4.10–12)",
            "so (vgl. Lee 2019, S. 3)",
            "Marsh v. Tolland, 347 U.S. 483 (1954).",
        ] {
            assert!(has_citation(cited), "{cited}");
        }
        for bare in [
            "it rose (by 20 percent)",
            "in the year (1999)",
            "(Figure 3)",
            "(about 1850 in Yorkshire)",
            "ten m² [sic]",
            "(see Table 2)",
            "(March 2003)",
        ] {
            assert!(!has_citation(bare), "{bare}");
        }
    }
}
