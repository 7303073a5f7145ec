//! The words that a full stop can follow without ending the sentence.

/// How an abbreviation bears on the full stop after it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Abbreviation {
    /// Something always follows: "Dr.", "e.g.".
    Leading,
    /// A number follows, or else it is an ordinary word: "No.", "fig.".
    BeforeNumber,
    /// It can also end a sentence: "Co.", "U.S.", an initial.
    Either,
}

pub fn abbreviation(word: &str) -> Option<Abbreviation> {
    if word.len() > 12 {
        return None;
    }
    let lower = word.to_ascii_lowercase();
    let capital = word.starts_with(|c: char| c.is_ascii_uppercase());
    Some(match lower.as_str() {
        "mr" | "mrs" | "dr" | "prof" | "messrs" | "mme" | "mlle" | "e.g" | "i.e" | "cf" | "viz" | "vs" => {
            Abbreviation::Leading
        }
        "ms" | "mt" | "rev" | "hon" | "gen" | "col" | "capt" | "lt" | "sgt" | "maj" | "adm" | "gov" | "sen"
        | "sens" | "rep" | "reps" | "pres" | "fr"
            if capital =>
        {
            Abbreviation::Leading
        }
        "no" | "nos" | "nr" | "p" | "pp" | "fig" | "figs" | "vol" | "vols" | "ch" | "chap" | "sec" | "art" | "eq"
        | "para" | "tab" | "ex" | "ref" | "jan" | "feb" | "mar" | "apr" | "jun" | "jul" | "aug" | "sep" | "sept"
        | "oct" | "nov" | "dec" | "ca" | "approx" | "est" | "ext" | "tel"
            if word != "P" =>
        {
            Abbreviation::BeforeNumber
        }
        "co" | "corp" | "inc" | "ltd" | "bros" | "jr" | "sr" | "st" | "ave" | "blvd" | "rd" | "etc" | "al" | "ed"
        | "eds" | "dept" | "univ" | "assn" | "ibid" | "op" | "cit" | "trans" | "esq" | "ft" | "lb" | "lbs" | "oz"
        | "ph.d" | "b.sc" | "m.sc" | "calif" | "fla" => Abbreviation::Either,
        _ if word.split('.').all(is_one_letter) => Abbreviation::Either,
        _ => return None,
    })
}

fn is_one_letter(part: &str) -> bool {
    let mut chars = part.chars();
    chars.next().is_some_and(char::is_alphabetic) && chars.next().is_none()
}
