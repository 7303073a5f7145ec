//! Says why a passage is a finding, with facts that a reviewer can check against the two texts.

use std::ops::Range;

use foldhash::HashSet;

use crate::api::Confidence;
use crate::check::gather::{Finding, Part};
use crate::matching::align::{Grade, Pair};
use crate::matching::text::{Analysed, Lang};
use crate::model::numerals::count;

/// Words that this many orders hold probably come from somewhere else, such as a set reading.
const COMMON_HOLDERS: usize = 5;

/// For each of the submission's words, how many unrelated orders hold it word for word.
pub struct Holders(Vec<u32>);

impl Holders {
    /// `copies` gives each finding's group of near copies, which count as one.
    pub fn of(text: &Analysed, findings: &[Finding], copies: &[usize]) -> Self {
        let (mut counts, mut groups, mut orders) = (vec![0; text.words.len()], HashSet::default(), HashSet::default());
        for (finding, group) in findings.iter().zip(copies).filter(|(finding, _)| finding.part == Part::Source) {
            let mut runs = finding.matches.iter().flat_map(|found| found.exact_runs()).peekable();
            let order =
                finding.holders.first().and_then(|holder| holder.metadata.as_ref()).map(|known| &known.order_id);
            let order = order.filter(|order| !order.is_empty());
            if runs.peek().is_some() && groups.insert(group) && order.is_some_and(|order| orders.insert(order)) {
                runs.flatten().for_each(|word| counts[word] += 1);
            }
        }
        Self(counts)
    }

    /// How many hold most of these words.
    pub fn at(&self, words: &Range<usize>) -> usize {
        *self.0[words.clone()].to_vec().select_nth_unstable(words.len() / 3).1 as usize
    }
}

/// Verbatim only if every sentence is; otherwise translated or paraphrased if most words are, and else edited.
pub fn kind(pairs: &[Pair]) -> Grade {
    let words =
        |grade: Grade| pairs.iter().filter(|pair| pair.grade == grade).map(|pair| pair.here.len()).sum::<usize>();
    let (close, translated) = (words(Grade::Verbatim) + words(Grade::Edited), words(Grade::Translated));
    match words(Grade::Paraphrased) {
        0 if translated + words(Grade::Edited) == 0 => Grade::Verbatim,
        paraphrased if translated >= close + paraphrased => Grade::Translated,
        paraphrased if paraphrased + translated >= close => Grade::Paraphrased,
        _ => Grade::Edited,
    }
}

pub fn of_passage(pairs: &[Pair], confidence: Confidence, languages: Option<(Lang, Lang)>, holders: usize) -> String {
    let words: usize = pairs.iter().map(|pair| pair.here.len()).sum();
    let kept: usize =
        pairs.iter().map(|pair| if pair.grade == Grade::Verbatim { pair.here.len() } else { pair.common.len() }).sum();
    let evidence = match kind(pairs) {
        Grade::Verbatim => format!("All {words} words are the same as in the source."),
        Grade::Edited => format!("{kept} of {words} words are the same as in the source, in the same order."),
        Grade::Translated => {
            let [here, there] = languages.map_or(["another language"; 2], |(a, b)| [a.eng_name(), b.eng_name()]);
            format!(
                "It says in {here} what the source says in {there}; {kept} of {words} words have a counterpart at the same place there."
            )
        }
        Grade::Paraphrased => {
            format!("The wording differs, but {}{kept} of {words} words are the same and in order.", pairing(pairs))
        }
    };
    let weight = match confidence {
        _ if holders >= COMMON_HOLDERS => {
            &format!("{holders} orders hold these words, so they probably come from a common source.")
        }
        Confidence::Certain => "A run this long does not arise by chance.",
        Confidence::Strong => "Independent writing hardly ever follows another text this closely.",
        Confidence::Likely => "That is unlikely by chance; read both sides before acting.",
        _ => "That could be chance or a shared subject.",
    };
    format!("{evidence} {weight}")
}

/// Nothing, unless several sentences have a counterpart.
fn pairing(pairs: &[Pair]) -> String {
    let paired = Vec::from_iter(pairs.iter().filter(|pair| pair.has_counterpart));
    let in_order = paired.is_sorted_by_key(|pair| pair.there.start);
    match paired.len() {
        0 | 1 => String::new(),
        many => {
            let order = if in_order { ", in the same order" } else { "" };
            format!("{many} of {} sentences have a counterpart{order}, and ", pairs.len())
        }
    }
}

pub fn of_lead(passages: usize, words: usize) -> String {
    format!(
        "It resembles {words} words of the submission, in {}: more than a shared subject usually explains, and too \
         little to count. Read both sides.",
        count(passages, "place")
    )
}
