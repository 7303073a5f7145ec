//! Reads the authors with which a reference starts, in any style.

use super::tokens::{Token, date};

/// The longest name of a group, in words.
const GROUP_WORDS: usize = 14;

#[derive(Default)]
pub struct Authors<'a> {
    /// A group stands as the last word of its name.
    pub surnames: Vec<&'a str>,
    /// How many tokens they take.
    pub length: usize,
    /// They are written as only a reference writes them: "Doe, Jane.", "Doe JQ," or "J. Q. Doe,".
    pub are_formal: bool,
    pub is_group: bool,
}

struct Person<'a> {
    surname: &'a str,
    length: usize,
    is_formal: bool,
}

pub fn authors<'a>(tokens: &[Token<'a>]) -> Authors<'a> {
    let people = people(tokens);
    match group(tokens).filter(|&length| !people.are_formal && length > people.length) {
        Some(length) => Authors { surnames: vec![tokens[length - 1].word], length, are_formal: false, is_group: true },
        None => people,
    }
}

fn people<'a>(tokens: &[Token<'a>]) -> Authors<'a> {
    let (mut sure, mut surnames, mut at, mut is_last) = (Authors::default(), Vec::new(), 0, false);
    let is = |at: usize, words: &[&str]| tokens.get(at).is_some_and(|token| token.is(words));
    let follows_semicolon = |at: usize| at == 0 || tokens[at - 1].after.contains(';');
    while let Some(person) = person(&tokens[at..], follows_semicolon(at)) {
        sure.are_formal |= at == 0 && person.is_formal;
        surnames.push(person.surname);
        at += person.length;
        at += usize::from(is(at, &["jr", "sr", "ii", "iii"]));
        let has_others = is(at, &["et"]) && is(at + 1, &["al"]) || is(at, &["and"]) && is(at + 1, &["others"]);
        at += 2 * usize::from(has_others);
        // In "Jane Doe, Northern Ports", the title reads like a second author until no "and" follows.
        if person.is_formal || surnames.len() == 1 || is_last || has_others || date(&tokens[at..]).is_some() {
            (sure.length, sure.surnames) = (at, [std::mem::take(&mut sure.surnames), surnames.split_off(0)].concat());
            surnames.push("");
        }
        let is_joined = is(at, &["and", "&", "und"]) || tokens.get(at).is_some_and(|token| token.word.is_empty());
        if is_last || has_others || !is_joined && !tokens[at - 1].after.ends_with([',', ';']) {
            break;
        }
        (at, is_last) = (at + usize::from(is_joined), is_joined);
    }
    sure.surnames.retain(|surname| !surname.is_empty());
    sure
}

fn person<'a>(tokens: &[Token<'a>], may_be_inverted: bool) -> Option<Person<'a>> {
    let ends_name = |length: usize| {
        let goes_on =
            |next: &Token| next.is(&["and", "&", "et", "und", "jr"]) || next.opens_bracket() || next.year().is_some();
        tokens[length - 1].after.starts_with(['.', ',', ';']) || tokens.get(length).is_none_or(goes_on)
    };
    let named = |last: usize, length, is_formal| {
        ends_name(length).then_some(Person { surname: tokens[last].word, length, is_formal })
    };
    if tokens.first()?.opens_quotation() || tokens[0].opens_bracket() {
        return None;
    }
    // "J. Q. Doe", and OSCOLA's "JQ Doe".
    let leading = initials(tokens);
    if leading > 0
        && !tokens[leading - 1].after.contains(',')
        && let length @ 1.. = names(&tokens[leading..], 2)
    {
        return named(leading + length - 1, leading + length, tokens[0].after == ".");
    }
    let length = Some(names(tokens, 3)).filter(|&length| length > 0)?;
    let (rest, letters) = (&tokens[length..], initials(&tokens[length..]));
    match tokens[length - 1].after {
        "," if letters > 0 => named(length - 1, length + letters, true),
        "," if may_be_inverted && let given @ 1.. = names(rest, 2) => {
            let middle = if rest[given - 1].after.is_empty() { initials(&rest[given..]) } else { 0 };
            let end = length + given + middle;
            // "Jane Doe, John Roe and" and "Jane Doe, Northern Ports (" are not inverted.
            let is_inverted =
                length == 1 || given == 1 && tokens[end - 1].after.starts_with('.') || tokens[0].is_particle();
            if is_inverted { named(length - 1, end, true) } else { named(length - 1, length, false) }
        }
        "" if letters > 0 => {
            // "Jane Q. Doe," has a surname after its initial, and "Doe J. Northern ports." a title.
            let after = length + letters;
            let is_word = |token: &&Token| token.is_lower() && !token.is_particle() && !token.is(&["et", "eds", "ed"]);
            let mut further = tokens.iter().skip(after + 1).filter(|token| !token.is(&["and"])).take(1);
            let is_surname =
                rest[letters - 1].after == "." && names(&tokens[after..], 2) == 1 && further.find(is_word).is_none();
            let is_title =
                may_be_inverted && is_surname && tokens[after].after == "." && date(&tokens[after + 1..]).is_none();
            let natural = (is_surname && !is_title).then(|| named(after, after + 1, false)).flatten();
            natural.or_else(|| named(length - 1, after, true))
        }
        _ => named(length - 1, length, false),
    }
}

/// How many tokens make up to `most` capitalised words, with their particles and no punctuation between.
fn names(tokens: &[Token], most: usize) -> usize {
    let (mut length, mut count) = (0, 0);
    for (at, token) in tokens.iter().enumerate().take_while(|(_, token)| token.before.is_empty()) {
        if token.is_name() && (count == 0 || !token.is_run_of_initials()) && date(&tokens[at..]).is_none() {
            (length, count) = (at + 1, count + 1);
        } else if !token.is_particle() {
            break;
        }
        if count == most || !token.after.is_empty() {
            break;
        }
    }
    length
}

fn initials(tokens: &[Token]) -> usize {
    let mut length = 0;
    for token in tokens.iter().take_while(|token| token.before.is_empty()) {
        // A title may start with "A", and "NY:" is a place.
        let is_word = length > 0 && token.after.is_empty() && token.word == "A";
        if !(token.is_initials() || length == 0 && token.is_run_of_initials()) || is_word || token.after == ":" {
            break;
        }
        length += 1;
        if !matches!(token.after, "" | ".") {
            break;
        }
    }
    length
}

/// The length of a name such as "Office for National Statistics", if a stop, a date or a quoted title follows it.
fn group(tokens: &[Token]) -> Option<usize> {
    let is_part =
        |token: &&Token| (token.is_name() || token.is_initials() || token.is_joiner()) && token.before.is_empty();
    let words = tokens.iter().take(GROUP_WORDS).take_while(is_part).count();
    let ends = |at: &usize| {
        let next = &tokens[at + 1..];
        tokens[*at].is_name()
            && (tokens[*at].after == "."
                || next.first().is_some_and(|next| next.opens_quotation() || next.opens_bracket()))
    };
    (0..words).find(ends).map(|last| last + 1).filter(|_| !tokens[0].is_lower())
}
