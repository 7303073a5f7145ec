//! Finds the stock phrases of a submission: common language that many unrelated documents use word for word.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use crate::check::gather::{Finding, Part};
use crate::check::zones::merged;
use crate::matching::align::{CERTAIN_RUN, Submission};

/// Words up to this rarity, one in 8,000, are the language of any essay.
const COMMON_RARITY: f32 = 9.0;
/// The rarity beyond that, summed over its words, which a phrase may have: room for "essay" and "disadvantages".
/// Each further nat tells of one writer, and takes as many holders again to outweigh.
const STOCK_RARITY: f32 = 4.0;

/// The words in stock phrases, in order. `copies` gives each finding's group of near copies.
pub fn phrases(submission: &Submission, findings: &[Finding], copies: &[usize]) -> Vec<Range<usize>> {
    let needed = submission.settings.stock_phrase_holders as f32;
    let sources = || findings.iter().zip(copies).filter(|(finding, _)| finding.part == Part::Source);
    let runs = sources()
        .flat_map(|holder| holder.0.matches.iter().flat_map(|found| found.exact_runs()).map(move |run| (run, holder)));
    let runs: Vec<_> = runs.collect();
    let mut phrases: Vec<&Range<usize>> =
        runs.iter().map(|(run, _)| run).filter(|run| run.len() < CERTAIN_RUN).collect();
    phrases.sort_by_key(|phrase| (middle(phrase), phrase.start));
    phrases.dedup();

    let mut holders: HashMap<usize, Vec<(&Finding, &usize)>> = HashMap::default();
    for (run, holder) in &runs {
        let first = phrases.partition_point(|phrase| middle(phrase) < run.start);
        for (at, phrase) in (first..).zip(&phrases[first..]).take_while(|(_, phrase)| middle(phrase) < run.end) {
            if 3 * (run.end.min(phrase.end) - run.start.max(phrase.start)) >= 2 * phrase.len() {
                holders.entry(at).or_default().push(*holder);
            }
        }
    }
    let is_stock = |phrase: &Range<usize>, holders: &[(&Finding, &usize)]| {
        let rare = submission.text.terms()[phrase.clone()].iter().map(|term| (term.rarity() - COMMON_RARITY).max(0.0));
        unrelated(holders) as f32 >= needed * (1.0 + (rare.sum::<f32>() - STOCK_RARITY).max(0.0))
    };
    merged(holders.iter().filter(|(at, holders)| is_stock(phrases[**at], holders)).map(|(at, _)| phrases[*at].clone()))
}

/// Copies of one text, documents of one order and those of one author each count as one holder.
fn unrelated(holders: &[(&Finding, &usize)]) -> usize {
    let (mut groups, mut orders, mut authors) = (HashSet::default(), HashSet::default(), HashSet::default());
    let is_new = |(finding, group): &&(&Finding, &usize)| {
        let metadata = finding.holders.first().and_then(|holder| holder.metadata.as_ref());
        groups.insert(**group)
            && metadata.is_none_or(|metadata| {
                (metadata.order_id.is_empty() || orders.insert(metadata.order_id.clone()))
                    && (metadata.author_id.is_empty() || authors.insert(metadata.author_id.clone()))
            })
    };
    holders.iter().filter(is_new).count()
}

fn middle(words: &Range<usize>) -> usize {
    words.start.midpoint(words.end)
}
