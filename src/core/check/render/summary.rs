//! Says at the top of a report when the submission as a whole follows one source.

use crate::check::Check;
use crate::check::gather::Finding;
use crate::check::judge::Ruling;
use crate::matching::align::in_order;

/// From start to end means this share of the counted words, with no more than `OPEN_END` of them left at either end.
const WHOLE: f32 = 0.6;
const OPEN_END: f32 = 0.2;
/// Less than that is still worth saying from this share, in this many passages.
const PART: f32 = 0.25;
const FEWEST_PASSAGES: usize = 3;
/// A shorter text is a passage, and no paper.
const FEWEST_WORDS: u32 = 100;

/// How many counted words follow the source in its order, and the sentence that says so.
pub fn of(check: &Check, finding: &Finding, rulings: &[Ruling], counted_before: &[u32]) -> Option<(u32, String)> {
    let mut counting = Vec::from_iter(rulings.iter().filter(|ruling| ruling.reason.is_none()).map(|own| &own.found));
    counting.sort_by_key(|found| found.here.start);
    let chain = in_order(&counting).into_iter().map(|at| &counting[at].here);
    let chain = Vec::from_iter(chain.map(|words| counted_before[words.start]..counted_before[words.end]));
    let counted = *counted_before.last().filter(|&&counted| counted >= FEWEST_WORDS)?;
    let (words, share) =
        (chain.iter().map(|words| words.len() as u32).sum(), |words: u32| words as f32 / counted as f32);
    let holder = finding.holders.iter().find(|holder| !check.is_draft(holder))?;
    let name: &str = match &holder.metadata {
        Some(known) if known.is_work() && !known.order_id.is_empty() => &format!("order {}", known.order_id),
        _ if !holder.title.is_empty() => &format!("“{}”", holder.title),
        _ if holder.library.is_some() && holder.url.is_empty() => "a text of a library",
        _ if holder.url.is_empty() => &holder.path,
        _ => &holder.url,
    };
    let open_end = chain.first()?.start.max(counted - chain.last()?.end);
    if share(words) >= WHOLE && share(open_end) <= OPEN_END {
        return Some((words, format!("It follows {name} from start to end.")));
    }
    (share(words) >= PART && chain.len() >= FEWEST_PASSAGES)
        .then(|| (words, format!("It follows {name} in {} passages, in the same order.", chain.len())))
}
