//! Finds the reason, if there is one, why a passage does not count.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::copies::near_copies;
use super::passages::Found;
use super::{Check, Finding};
use crate::api::SetAsideReason;

/// No longer match is a stock phrase, however many documents hold it.
pub const LONGEST_STOCK_PHRASE: usize = 25;

pub struct Judge<'a> {
    check: &'a Check,
    /// For each finding, the first finding that it is a near copy of.
    pub groups: Vec<usize>,
    /// For each word that a short passage is centred on, the findings that hold the word.
    holding: HashMap<usize, Vec<usize>>,
}

impl<'a> Judge<'a> {
    pub fn new(check: &'a Check) -> Self {
        let mut holding: HashMap<usize, Vec<usize>> = HashMap::default();
        if check.findings.len() >= check.basis.stock_phrase_holders as usize
            && check.sets_aside(SetAsideReason::StockPhrase)
        {
            let passages = || {
                check
                    .findings
                    .iter()
                    .enumerate()
                    .flat_map(|(number, finding)| finding.passages.iter().map(move |found| (number, &found.words)))
            };
            let mut middles: Vec<usize> = passages()
                .filter(|(_, words)| words.len() <= LONGEST_STOCK_PHRASE)
                .map(|(_, words)| middle(words))
                .collect();
            middles.sort_unstable();
            middles.dedup();
            for (number, words) in passages() {
                let inside = middles[middles.partition_point(|&word| word < words.start)..]
                    .iter()
                    .take_while(|&&word| word < words.end);
                inside.for_each(|&word| holding.entry(word).or_default().push(number));
            }
        }
        Self { check, groups: near_copies(&check.findings), holding }
    }

    /// Why a passage does not count, whoever holds it.
    pub fn reason(&self, finding: &Finding, found: &Found) -> Option<SetAsideReason> {
        let options = &self.check.options;
        let reasons = [
            (SetAsideReason::StockPhrase, self.is_stock(&found.words)),
            (SetAsideReason::Quoted, options.set_aside_quoted && found.passage.quoted),
            (SetAsideReason::TooShort, found.words.len() < options.shortest_match as usize),
        ];
        (finding.template.then_some(SetAsideReason::Template))
            .or(self.check.zones.reason(found.words.start))
            .or(reasons.into_iter().find_map(|(reason, applies)| applies.then_some(reason)))
    }

    /// Copies of one text, documents of one order and those of one author each count as one holder.
    fn is_stock(&self, words: &Range<usize>) -> bool {
        let Some(numbers) = self.holding.get(&middle(words)).filter(|_| words.len() <= LONGEST_STOCK_PHRASE) else {
            return false;
        };
        let (mut groups, mut orders, mut authors) = (HashSet::default(), HashSet::default(), HashSet::default());
        let unrelated = numbers.iter().filter(|&&number| {
            let finding = &self.check.findings[number];
            let overlap =
                |found: &Found| found.words.end.min(words.end).saturating_sub(found.words.start.max(words.start));
            let near = &finding.passages[finding.passages.partition_point(|found| found.words.end <= middle(words))..];
            let metadata = finding.holders.first().and_then(|holder| holder.metadata.as_ref());
            near.first().is_some_and(|found| 3 * overlap(found) >= 2 * words.len())
                && groups.insert(self.groups[number])
                && metadata.is_none_or(|metadata| {
                    (metadata.order_id.is_empty() || orders.insert(&metadata.order_id))
                        && (metadata.author_id.is_empty() || authors.insert(&metadata.author_id))
                })
        });
        let needed = self.check.basis.stock_phrase_holders as usize;
        unrelated.take(needed).count() == needed
    }
}

fn middle(words: &Range<usize>) -> usize {
    words.start.midpoint(words.end)
}
