//! The features of a passage's sentences. A rewrite follows its source sentence by sentence. A second telling of one
//! story shares names and events in order, but its sentences do not pair off.

use std::ops::Range;

use super::{View, mean, ratio};
use crate::align::tuning::*;
use crate::text::Vector;

/// A sentence's counterpart is looked for among this many on each side of where it should be.
const NEAR_SENTENCES: usize = 12;
/// The surroundings are this many sentences before a passage, and as many after it.
const AROUND_SENTENCES: usize = 8;

/// A sentence of the submission, and the nearest in meaning of some of the source's.
struct Paired {
    there: usize,
    cosine: f32,
    /// Its mean cosine with the others that it was tried with.
    usual: f32,
    words: usize,
}

/// Pairs each of the sentences `here` with one of those that `among` gives, and tells `seen` of each cosine.
fn pair(
    view: &View,
    here: Range<usize>,
    among: impl Fn(usize) -> Range<usize>,
    mut seen: impl FnMut(usize, f32),
) -> Vec<Paired> {
    let paired = here.filter_map(|sentence| {
        let (vector, among) = (view.here.vector(sentence), among(sentence));
        let (mut best, mut sum) = ((among.clone().next()?, -1.0), 0.0);
        for there in among.clone() {
            let cosine = vector.cosine(view.there.vector(there));
            seen(there, cosine);
            (best, sum) = (if cosine > best.1 { (there, cosine) } else { best }, sum + cosine);
        }
        let usual = (sum - best.1) / (among.len() - 1).max(1) as f32;
        Some(Paired { there: best.0, cosine: best.1, usual, words: view.here.words(sentence).len() })
    });
    paired.collect()
}

fn mean_of(paired: &[Paired], value: impl Fn(&Paired) -> f32) -> f32 {
    mean(paired.iter().map(|one| (value(one), one.words as f32)))
}

/// The steps at which both texts go on to their next sentence.
fn steps(paired: &[Paired]) -> impl Iterator<Item = &[Paired]> {
    paired.windows(2).filter(|step| step[1].there == step[0].there + 1)
}

crate::features! {
    /// How the passage's own sentences pair off.
    Pairing {
        sentences: free,
        /// The cosine of the two sides as wholes.
        passage_cosine: up,
        /// Each sentence's best cosine: the mean, that of the worst fifth, and that of the best.
        pair_cosine: up,
        worst_pair_cosine: up,
        best_pair_cosine: up,
        /// The same mean for the source's sentences.
        back_cosine: up,
        /// By how much the best cosine beats a sentence's usual one, as a mean and as a sum.
        pair_lead: up,
        pair_lead_sum: up,
        /// The share of the words whose sentence has a counterpart.
        paired_share: up,
        /// How often the next sentence meets the next, and the sum of those steps' cosines.
        step_share: up,
        step_evidence: up,
        /// How often the order of the counterparts turns back.
        back_step_share: down,
        /// How alike in length the paired sentences are.
        length_agreement: up,
        /// How much of the sentences at its edges the passage takes in.
        whole_share: up,
    }
}

impl Pairing {
    pub(super) fn of(view: &View) -> Self {
        let (here, there) = (view.here.touching(&view.found.here), view.there.touching(&view.found.there));
        // The sentences on each side show what is usual, even for a passage of one.
        let wider = there.start.saturating_sub(2)..view.there.count().min(there.end + 2);
        let among = |sentence: usize| {
            let words = view.here.words(sentence);
            let middle = view.there.holding(view.expected(words.start.midpoint(words.end)));
            let middle = middle.clamp(there.start, there.end - 1);
            middle.saturating_sub(NEAR_SENTENCES).max(wider.start)..wider.end.min(middle + NEAR_SENTENCES + 1)
        };
        let mut back = vec![0.0_f32; wider.len()];
        let paired = pair(view, here.clone(), among, |at, cosine| {
            back[at - wider.start] = back[at - wider.start].max(cosine);
        });
        let mut cosines: Vec<f32> = paired.iter().map(|one| one.cosine).collect();
        cosines.sort_by(f32::total_cmp);
        let [whole_here, whole_there] = [(view.here, &here), (view.there, &there)].map(|(side, sentences)| {
            Vector::sum(sentences.clone().map(|at| (side.vector(at).clone(), side.words(at).len() as f32)))
        });
        let agreement = |one: &Paired| {
            let theirs = view.there.words(one.there).len();
            ratio(one.words.min(theirs), one.words.max(theirs))
        };
        let turns = paired.windows(2).filter(|step| step[1].there < step[0].there).count();
        Self {
            sentences: here.len() as f32,
            passage_cosine: whole_here.cosine(&whole_there),
            pair_cosine: mean_of(&paired, |one| one.cosine),
            worst_pair_cosine: mean(cosines[..cosines.len().div_ceil(5)].iter().map(|&cosine| (cosine, 1.0))),
            best_pair_cosine: cosines.last().copied().unwrap_or(0.0),
            back_cosine: mean(there.clone().map(|at| (back[at - wider.start], view.there.words(at).len() as f32))),
            pair_lead: mean_of(&paired, |one| one.cosine - one.usual),
            pair_lead_sum: paired.iter().map(|one| one.cosine - one.usual).sum(),
            paired_share: mean_of(&paired, |one| f32::from(one.cosine >= COUNTERPART_COSINE)),
            step_share: ratio(steps(&paired).count(), paired.len().saturating_sub(1)),
            step_evidence: steps(&paired).map(|step| step[0].cosine.min(step[1].cosine)).sum(),
            back_step_share: ratio(turns, paired.len().saturating_sub(1)),
            length_agreement: mean_of(&paired, agreement),
            whole_share: ratio(view.found.here.len(), paired.iter().map(|one| one.words).sum()),
        }
    }
}

crate::features! {
    /// How the sentences before a passage pair with those before its source, and those after with those after.
    Surroundings {
        around_cosine: free,
        /// Their usual cosine, which is high where the two texts have one subject.
        around_usual: down,
        around_lead: up,
        around_step_share: up,
    }
}

impl Surroundings {
    pub(super) fn of(view: &View) -> Self {
        let (here, there) = (view.here.touching(&view.found.here), view.there.touching(&view.found.there));
        let before = |own: &Range<usize>| own.start.saturating_sub(AROUND_SENTENCES)..own.start;
        let after = |own: &Range<usize>, count: usize| own.end..count.min(own.end + AROUND_SENTENCES);
        let mut paired = pair(view, before(&here), |_| before(&there), |_, _| ());
        paired.extend(pair(view, after(&here, view.here.count()), |_| after(&there, view.there.count()), |_, _| ()));
        Self {
            around_cosine: mean_of(&paired, |one| one.cosine),
            around_usual: mean_of(&paired, |one| one.usual),
            around_lead: mean_of(&paired, |one| one.cosine - one.usual),
            around_step_share: ratio(steps(&paired).count(), paired.len().max(AROUND_SENTENCES)),
        }
    }
}
