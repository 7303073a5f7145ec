//! Finds a declaration of originality, which a university gives all its students in the same words.

use super::{Line, is_titled};
use crate::model::ByteSpan;

/// It stands among the first or the last lines.
const NEAR_LINES: usize = 120;
const TITLES: [&str; 16] = [
    "declaration",
    "declaration of originality",
    "declaration of authorship",
    "declaration of academic integrity",
    "statement of originality",
    "statement of authorship",
    "originality statement",
    "student declaration",
    "author's declaration",
    "candidate's declaration",
    "plagiarism declaration",
    "plagiarism statement",
    "academic integrity statement",
    "academic honesty statement",
    "certificate of originality",
    "honor pledge",
];
/// The stems with which the writer vouches, and those of what is vouched for.
const VOUCHING: [&str; 11] = [
    "declar",
    "certif",
    "confirm",
    "affirm",
    "attest",
    "pledg",
    "hereby",
    "honor",
    "honour",
    "acknowledg",
    "understand",
];
const CLAIMS: [&str; 14] = [
    "own work",
    "own original",
    "original work",
    "own words",
    "own research",
    "own account",
    "plagiari",
    "been submitted",
    "previously submitted",
    "previously published",
    "unauthori",
    "academic integrity",
    "academic misconduct",
    "sole author",
];
/// The stems of a declaration's other words.
const STEMS: &str = "academ accept accord acknowledg aid assess assign assist attribut author award aware belief best \
    bibliograph breach candida cheat citat cite clear colleg collu complet consent consequen contain copi copy course \
    credit date degree detect diploma disciplin dishonest dissert due duly electron elsewhere entire essay exam except \
    express fail full given guid help honest idea identif indicat institut integr knowledg list mark material \
    misconduct modul name offen origin paper part penalt permi person plagiar polic present previous project proper \
    publi qualif quot read receiv referen regulat report requir research respons result retain rule sign softw sourc \
    state student submi supervis text thesis turnitin unauthor underst univers use whole word work writ";
/// The share of a sentence's longer words, in tenths, that must have those stems. An essay on plagiarism has fewer.
const KNOWN_TENTHS: usize = 5;
/// Words of any subject.
const SMALL: [&str; 26] = [
    "this",
    "that",
    "have",
    "been",
    "with",
    "from",
    "which",
    "where",
    "other",
    "others",
    "every",
    "will",
    "were",
    "such",
    "neither",
    "their",
    "made",
    "within",
    "also",
    "being",
    "there",
    "what",
    "another",
    "otherwise",
    "they",
    "these",
];

pub fn find(lines: &[Line]) -> Vec<ByteSpan> {
    let (mut spans, mut is_open) = (Vec::<ByteSpan>::new(), false);
    let near = lines.iter().enumerate().filter(|(at, _)| *at < NEAR_LINES || at + NEAR_LINES >= lines.len());
    let mut taken = 0;
    for (at, line) in near {
        if at < taken {
            continue;
        }
        if is_titled(&line.text.replace('’', "'"), &TITLES) {
            spans.push(ByteSpan::new(line.start, line.end()));
            is_open = true;
            continue;
        }
        if !is_open && !may_open(line.text) {
            continue;
        }
        // A wrapped paragraph is judged whole, since its sentences run over its lines.
        let length = 1 + lines[at + 1..].iter().take(20).take_while(|next| !next.opens).count();
        let paragraph = &lines[at..at + length];
        let joined = paragraph
            .array_windows()
            .map(|[line, next]| format!("{}{}", line.text, " ".repeat(next.start - line.end())));
        let joined: String = joined.chain([paragraph[length - 1].text.to_owned()]).collect();
        let mut end = 0;
        for sentence in joined.split_inclusive(". ") {
            is_open = is_formula(&sentence.to_lowercase(), is_open);
            if !is_open {
                break;
            }
            end += sentence.len();
        }
        spans.extend((end > 0).then(|| ByteSpan::new(line.start, line.start + joined[..end].trim_end().len())));
        taken = at + if end > 0 { length } else { 1 };
    }
    spans
}

/// Most lines fail on their first words.
fn may_open(line: &str) -> bool {
    let start = line.trim_start_matches(|c: char| !c.is_alphabetic());
    ["I ", "I,", "We ", "By ", "On my ", "This is to ", "Declaration"].iter().any(|opening| start.starts_with(opening))
        && VOUCHING.iter().any(|stem| start[..start.floor_char_boundary(100)].contains(stem))
        // An essay on plagiarism uses the same words, and does not speak of itself.
        && [" my ", " our ", " this ", "This ", " I ", "Declaration"].iter().any(|own| start[..start.floor_char_boundary(200)].contains(own))
}

fn is_formula(sentence: &str, goes_on: bool) -> bool {
    let words = sentence.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 3 && !SMALL.contains(word));
    let is_known = |word: &&str| STEMS.split(' ').chain(VOUCHING).any(|stem| word.starts_with(stem));
    let (known, all) = (words.clone().filter(is_known).count(), words.count());
    // The first sentence may hold the writer's name and the title.
    match CLAIMS.iter().any(|claim| sentence.contains(claim)) {
        true => 20 * known >= KNOWN_TENTHS * all && all <= 60,
        false => goes_on && 10 * known >= KNOWN_TENTHS * all,
    }
}
