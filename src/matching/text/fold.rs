//! Normalises one word, and undoes the disguises in it.

use unicode_normalization::UnicodeNormalization;

use super::chars::{Role, is_latin, is_optional, role};
use super::lexicon::Entry;

/// How a word came to look like another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LookAlike {
    /// An English word with foreign or styled letters or digits in it, which no one types by accident.
    Deliberate,
    /// It may as well be a Russian word or a formula; its neighbours decide.
    Possible,
}

/// Shorter words are also units and variables, such as "ρgh".
const SHORTEST_DELIBERATE: usize = 4;

/// The word in lower case and NFKC, without invisible characters or apostrophes, and with look-alikes folded.
pub fn fold(raw: &str) -> (String, Option<LookAlike>) {
    let shown = raw.chars().filter(|&c| !matches!(role(c), Role::Invisible | Role::Apostrophe));
    // The set lacks some letters. Phonetic script mixes its few small capitals with all the others.
    let is_capital = |c: char| small_capital(c).is_some() || c.is_ascii_uppercase() || "fqsx".contains(c);
    let in_small_capitals =
        !raw.is_ascii() && shown.clone().all(is_capital) && raw.chars().any(|c| small_capital(c).is_some());
    let plain: String = if raw.is_ascii() {
        shown.collect()
    } else if in_small_capitals {
        shown.map(|c| small_capital(c).unwrap_or(c)).collect()
    } else {
        shown.nfkc().filter(|&c| !is_optional(c)).map(plain_alef).collect()
    };
    let (word, disguised) =
        match unmask_letters(&plain).or_else(|| unmask_digits(&plain)).or_else(|| unmask_capitals(&plain)) {
            Some(word) => (word, true),
            None => (plain.to_lowercase(), in_small_capitals || raw.chars().any(is_styled)),
        };
    let look_alike = disguised.then(|| {
        let is_formula = plain.strip_suffix(|c| matches!(c, 'α'..='ω')).is_some_and(is_function_name);
        let partly_latin = plain.chars().any(is_latin) && !is_formula;
        let deliberate = partly_latin && word.len() >= SHORTEST_DELIBERATE && Entry::find(&word).is_some();
        if deliberate { LookAlike::Deliberate } else { LookAlike::Possible }
    });
    (word, look_alike)
}

pub fn is_function_name(word: &str) -> bool {
    ["sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh", "log", "ln", "exp", "lim", "min", "max", "det"]
        .contains(&word)
}

/// Arabic writers often leave the hamza off an alef.
fn plain_alef(c: char) -> char {
    if matches!(c, '\u{622}' | '\u{623}' | '\u{625}' | '\u{671}') { '\u{627}' } else { c }
}

fn small_capital(c: char) -> Option<char> {
    let letters = "ᴀʙᴄᴅᴇꜰғɢʜɪᴊᴋʟᴍɴᴏᴘꞯǫʀꜱᴛᴜᴠᴡʏᴢ".chars().zip("abcdeffghijklmnopqqrstuvwyz".chars());
    letters.clone().find(|(capital, _)| *capital == c).map(|(_, letter)| letter)
}

/// Full-width, mathematical and circled letters, which NFKC folds.
fn is_styled(c: char) -> bool {
    matches!(c, 'Ａ'..='Ｚ' | 'ａ'..='ｚ' | '\u{1d400}'..='\u{1d6a3}' | 'Ⓐ'..='ⓩ')
}

/// Folds letters of other scripts, if the word mixes them with Latin ones or then spells an English word.
fn unmask_letters(word: &str) -> Option<String> {
    let foreign = |c: char| !c.is_ascii() && !is_latin(c);
    if !word.chars().any(foreign) {
        return None;
    }
    let folded = word.chars().map(|c| if foreign(c) { latin_twin(c) } else { Some(c) }).collect::<Option<String>>()?;
    let folded = folded.to_lowercase();
    (word.chars().any(is_latin) || Entry::find(&folded).is_some()).then_some(folded)
}

/// The ASCII letter that Unicode's confusables data gives for `c`.
fn latin_twin(c: char) -> Option<char> {
    let skeleton: String = unicode_security::skeleton(c.encode_utf8(&mut [0; 4])).collect();
    Some(match skeleton.as_str() {
        // The data gives "I" the prototype "l", and "m" the prototype "rn".
        "l" if c.is_uppercase() => 'i',
        "rn" | "ʍ" => 'm',
        // These prototypes are small capitals and the like, which pass for the letter in running text.
        "ĸ" => 'k',
        "ᴛ" => 't',
        "ʙ" => 'b',
        "ʜ" => 'h',
        "ꞓ" | "ᴇ" => 'e',
        one if one.len() == 1 => one.chars().next().filter(char::is_ascii_alphabetic)?,
        _ => return None,
    })
}

/// Reads "coIIapse" as "collapse".
fn unmask_capitals(word: &str) -> Option<String> {
    let rest = word.get(1..).filter(|rest| rest.contains('I') && rest.bytes().any(|byte| byte.is_ascii_lowercase()))?;
    let folded = format!("{}{}", &word[..1], rest.replace('I', "l")).to_lowercase();
    (Entry::find(&folded).is_some() && Entry::find(&word.to_lowercase()).is_none()).then_some(folded)
}

/// Reads "harb0ur" as "harbour". A digit at the end is more often a note mark or part of a name.
fn unmask_digits(word: &str) -> Option<String> {
    let digits = word.bytes().filter(u8::is_ascii_digit).count();
    let marked_at_end = word.ends_with(|c: char| c.is_ascii_digit() && c != '0');
    if digits == 0 || word.len() < SHORTEST_DELIBERATE || 2 * digits >= word.len() || marked_at_end {
        return None;
    }
    // "1st", "3day" and "4hrs" start with a real number.
    if word.starts_with(|c: char| c.is_ascii_digit() && c != '0') && Entry::find(&word[1..]).is_some() {
        return None;
    }
    ['l', 'i'].into_iter().find_map(|one| {
        let letter = |c: char| match c {
            '0' => 'o',
            '1' => one,
            '3' => 'e',
            '4' => 'a',
            '5' => 's',
            '7' => 't',
            _ => c.to_ascii_lowercase(),
        };
        let folded: String = word.chars().map(letter).collect();
        Entry::find(&folded).map(|_| folded)
    })
}
