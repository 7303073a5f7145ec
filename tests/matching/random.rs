//! Whatever the two texts are, the report holds together.

use super::*;
use crate::support::{Prose, Scratch, slice};

const ODDITIES: [&str; 30] = [
    "“",
    "”",
    "\"",
    "'",
    "’",
    ". ",
    ".",
    "U.S. ",
    "I ",
    "É. ",
    "…",
    "\n",
    "\n\n",
    "\r\n",
    ":\n\n    ",
    "-\n",
    "(",
    ")",
    " (Author, 2020). ",
    "[1]",
    "²",
    "\u{200b}",
    "\u{ad}",
    "\u{301}",
    "🙂",
    "語",
    "n't ",
    "https://",
    "• ",
    "References\n",
];

fn mangled(words: &[&str], rng: &mut fastrand::Rng) -> String {
    let (mut text, mut at, roughness) = (String::new(), 0, rng.usize(3..40));
    while let Some(word) = words.get(at) {
        text += word;
        text += if rng.usize(..roughness) == 0 { ODDITIES[rng.usize(..ODDITIES.len())] } else { " " };
        at = if rng.usize(..4 * roughness) == 0 { (at + rng.usize(..30)).saturating_sub(12) } else { at + 1 };
    }
    text
}

#[test]
fn spans_nest_and_counts_add_up_for_any_texts() {
    let (mut rng, scratch) = (fastrand::Rng::with_seed(1), Scratch::new());
    let cases = std::env::var("CORPUSD_RANDOM_CASES").map_or(400, |cases| cases.parse().unwrap());
    let (mut texts, mut listing) = (Vec::new(), String::new());
    for number in 0..cases {
        let prose = Prose::new(number).text(150);
        let words: Vec<&str> = prose.split(' ').collect();
        let pair = [(); 2].map(|()| mangled(&words, &mut rng));
        scratch.write(format!("{number}a.txt"), &pair[0]);
        scratch.write(format!("{number}b.txt"), &pair[1]);
        listing += &format!("{number}a.txt\t{number}b.txt\n");
        texts.push(pair);
    }
    scratch.write("pairs.tsv", listing);
    let reports: Vec<api::Report> =
        scratch.ok(&["compare", "--pairs", "pairs.tsv", "--json", "--include-text"]).lines();
    assert!(reports.iter().filter(|report| report.similarity > 0.5).count() > texts.len() * 9 / 10);

    let holds = |outer: Option<api::Span>, inner: Option<api::Span>| {
        outer.zip(inner).is_some_and(|(outer, inner)| {
            outer.start <= inner.start && inner.start < inner.end && inner.end <= outer.end
        })
    };
    for (report, [submission, source]) in reports.iter().zip(&texts) {
        let (words, split) = (report.words.unwrap(), report.breakdown.unwrap());
        assert_eq!(split.verbatim + split.edited + split.paraphrased, words.matched, "{}", report.name);
        assert!(words.matched <= words.counted && words.counted <= words.total, "{}", report.name);
        for (passage, pair) in
            passages(report).into_iter().flat_map(|passage| passage.sentences.iter().map(move |pair| (passage, pair)))
        {
            assert!(holds(passage.submission, pair.submission) && holds(passage.source, pair.source), "{pair:?}");
            assert_eq!(
                (slice(submission, pair.submission), slice(source, pair.source)),
                (pair.submission_text.clone(), pair.source_text.clone())
            );
        }
    }
}
