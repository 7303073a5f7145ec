//! The signs that some words say where a work appeared, and the words that mark prose.

use super::tokens::{Token, date, tokens};

/// Words that sentences need and titles mostly do without.
const PROSE_WORDS: [&str; 44] = [
    "is", "are", "was", "were", "has", "have", "had", "been", "be", "would", "could", "should", "will", "can", "may",
    "did", "does", "not", "that", "which", "who", "this", "these", "those", "it", "he", "she", "they", "we", "you",
    "his", "her", "their", "them", "him", "but", "because", "when", "while", "than", "also", "there", "said", "if",
];
/// In titles, at most one word in this many is among those. In prose, about one in seven is.
const PROSE_RARITY: usize = 16;
const IMPRINT_WORDS: usize = 12;
const PUBLISHING: [&str; 22] = [
    "Press",
    "UP",
    "Journal",
    "Review",
    "Proceedings",
    "Books",
    "Publishing",
    "Publishers",
    "Publications",
    "Verlag",
    "Retrieved",
    "Accessed",
    "Available",
    "ISBN",
    "arXiv",
    "doi",
    "DOI",
    "edn",
    "Quarterly",
    "Thesis",
    "Dissertation",
    "Lecture",
];
const BEFORE_NUMBER: [&str; 14] =
    ["p", "pp", "vol", "no", "art", "arts", "s", "para", "paras", "ch", "line", "lines", "ll", "page"];
const LAWS: [&str; 10] =
    ["Act", "Regulations", "Regulation", "Order", "Rules", "Directive", "Convention", "Treaty", "Code", "Charter"];

pub fn prose_words(text: &str) -> usize {
    text.split_whitespace().filter(|word| PROSE_WORDS.contains(&word.trim_end_matches([',', '.', ';']))).count()
}

/// "p. 12", "vol. 3" or "§ 1983", at the start of `tokens`.
pub fn is_pinpoint(tokens: &[Token]) -> bool {
    match tokens {
        [first, ..] if first.word.starts_with('§') || first.word.starts_with('p') && first.is_number() => true,
        [name, number, ..] => name.is(&BEFORE_NUMBER) && number.is_number() && (name.word != "no" || name.after == "."),
        _ => false,
    }
}

/// "Harlow v Wendle", with the "v" at `at`, and a year or a volume soon after.
pub fn is_case(tokens: &[Token], at: usize) -> bool {
    let is_party = |token: Option<&Token>| token.is_some_and(|token| token.word.starts_with(char::is_uppercase));
    matches!(tokens[at].word, "v" | "vs")
        && is_party(tokens[..at].last())
        && is_party(tokens.get(at + 1))
        && tokens[at + 1..]
            .iter()
            .take_while(|token| !token.is_lower() || token.is_joiner())
            .take(16)
            .any(Token::is_number)
}

/// A case, a law report such as "[1987] AC 412", or a law with its year or number.
pub fn names_law(tokens: &[Token]) -> bool {
    (0..tokens.len()).any(|at| match &tokens[at..] {
        [year, series, ..] if year.before == "[" && year.year().is_some() => year.after == "]" && !series.is_lower(),
        [law, rest @ ..] if LAWS.contains(&law.word) && law.after.is_empty() => {
            let number = rest.iter().take(3).find(|token| !token.opens_bracket() && !token.is(&["of", "no"]));
            number.is_some_and(|number| number.year().is_some())
        }
        [code, ..] if code.word.starts_with('§') => true,
        _ => is_case(tokens, at),
    })
}

/// How many signs there are of where a work appeared: a publisher, a volume, pages, an address.
pub fn imprints(tokens: &[Token]) -> usize {
    let is_sign = |at: &usize| {
        let (token, earlier, next) = (&tokens[*at], tokens[..*at].last(), tokens.get(at + 1));
        let follows = |marks: &[char]| earlier.is_some_and(|earlier| earlier.after.ends_with(marks));
        let is_pages = token.is_number()
            && token.word.contains(['-', '–', ':'])
            && (follows(&[',', ':', '.', ';', ')']) || token.word.contains(':'));
        let is_issue = token.is_number() && token.before == "(" && earlier.is_some_and(Token::is_number);
        let is_place = token.is_name() && token.after == ":" && next.is_some_and(|next| !next.is_lower()) && {
            let place = tokens[..*at].iter().rev().take(3).find(|word| !(word.is_name() && word.after.is_empty()));
            token.opens_bracket()
                || place.is_some_and(|word| word.after.ends_with(['.', ',', ')', '”', '"']) || word.opens_bracket())
        };
        let is_year = date(&tokens[*at..]).is_some_and(|(_, length)| {
            let closes = tokens[*at..].iter().take(length + 2).any(|token| token.after.contains(")."));
            token.before == "(" && closes || next.is_none() && follows(&[',', ';', '.'])
        });
        PUBLISHING.contains(&token.word)
            || token.is(&["ed", "eds", "trans"]) && token.after.starts_with(['.', ')'])
            || matches!(token.word, "Print" | "Web") && token.after == "."
            || token.is_address()
            || is_pinpoint(&tokens[*at..])
            || is_pages
            || is_issue
            || is_place
            || is_year
    };
    (0..tokens.len()).filter(is_sign).count()
}

/// Whether some words between two entries are the rest of one: they end with where a work appeared, and are no sentences.
pub fn is_rest_of_entry(text: &str) -> bool {
    let tokens = tokens(text);
    let is_placed = imprints(&tokens[tokens.len().saturating_sub(IMPRINT_WORDS)..]) > 0;
    let lower = tokens.iter().filter(|token| token.is_lower()).count();
    (is_placed || 2 * lower <= tokens.len()) && PROSE_RARITY * prose_words(&text.to_lowercase()) <= tokens.len()
}

/// "Ibid.", "Id. at 12", "op. cit.", "supra" or "(n 3)", at the start of `tokens`.
pub fn points_back(tokens: &[Token]) -> bool {
    match tokens {
        [first, ..] if first.is(&["ibid", "ibidem", "idem", "supra", "ebd", "op.cit"]) => true,
        [first, ..] if first.is(&["id"]) => first.after.starts_with('.') && first.word != "ID",
        [first, next, ..] => {
            first.is(&["op", "loc"]) && next.is(&["cit"])
                || first.before == "(" && first.word == "n" && next.is_number()
        }
        _ => false,
    }
}

/// Whether a part of a note has a date, a place in a work, or a pointer to an earlier note.
pub fn has_locator(text: &str) -> bool {
    let tokens = tokens(text);
    let is_locator = |at: usize| {
        let (token, is_last) = (&tokens[at], at + 1 == tokens.len());
        let is_set_off =
            tokens[..at].last().is_some_and(|earlier| earlier.after.contains([',', ':'])) || token.opens_bracket();
        date(&tokens[at..]).is_some() && (is_last || !token.after.is_empty() || token.year().is_none())
            || token.is_number() && is_last && is_set_off
            || token.is_address()
            || token.word == "v" && tokens.get(at + 1).is_some_and(Token::is_name)
            || is_pinpoint(&tokens[at..])
            || points_back(&tokens[at..])
    };
    (0..tokens.len()).any(is_locator)
}

/// A year in brackets and then a page or a series, which no sentence has.
pub fn has_year_and_page(text: &str) -> bool {
    let tokens = tokens(text);
    (1..tokens.len()).any(|at| match (&tokens[at - 1], &tokens[at]) {
        (year, _) if year.year().is_none() => false,
        (year, next) if year.after.starts_with(')') => {
            year.after != ")." && (next.is_number() || is_pinpoint(&tokens[at..]))
        }
        (year, next) => year.after == "]" && !next.is_lower(),
    })
}
