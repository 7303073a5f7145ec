//! Joins the pieces of a word that tiny or white letters split.

use super::{Disguise, Respelling, Stored};
use crate::model::Hidden;
use crate::text::fold::fold;
use crate::text::lexicon::Entry;

/// Hidden letters that split a word come a few at a time.
const WEDGE_BYTES: usize = 8;
/// More pieces than this that spell no known word are words, with hidden letters for spaces.
const NAME_PIECES: usize = 3;

pub fn find(Stored { text, spans, terms }: Stored, hidden: &[Hidden]) -> Vec<Respelling> {
    let word_after = |Hidden { span, .. }: &Hidden| {
        let next = spans.binary_search_by_key(&span.end, |word| word.start).ok()?;
        (spans[next.checked_sub(1)?].end == span.start).then_some(next)
    };
    let wedges = hidden.iter().filter(|hidden| hidden.span.range().len() <= WEDGE_BYTES);
    let continuing: Vec<usize> = wedges.filter_map(word_after).collect();
    let join = |chain: &[usize]| {
        let words = chain.first()? - 1..chain.last()? + 1;
        let mut whole = Respelling::new(Disguise::Wedges, words.clone());
        spans[words.clone()].iter().for_each(|&piece| whole.push_stored(text, piece));
        let is_name = words.len() <= NAME_PIECES && !terms[words].iter().all(|piece| piece.is_known());
        (is_name || Entry::find(&fold(&whole.text).0).is_some()).then_some(whole)
    };
    continuing.chunk_by(|a, b| a + 1 == *b).filter_map(join).collect()
}
