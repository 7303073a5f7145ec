//! The features of a passage's words.

use std::ops::Range;

use super::{View, mean, ratio};
use crate::align::Link;
use crate::align::meanings::Sentences;
use crate::align::ranges::within;
use crate::text::{Language, Vector};

/// Equal words in a row are a phrase from this many.
const PHRASE_WORDS: usize = 4;
/// A word's counterpart is looked for among this many content words on each side of where it should be.
const NEAR_WORDS: usize = 7;

crate::features! {
    /// What the two sides share word for word and root for root.
    Wording {
        /// The aligner's score.
        evidence: up,
        /// That score for each word.
        density: up,
        /// The score of the aligned words that are neither names nor numbers, which any two tellings share.
        plain_evidence: up,
        /// The score of those that neither text uses elsewhere.
        fresh_evidence: up,
        /// The share of the score that comes from names and numbers.
        name_share: down,
        words: free,
        /// The shorter side's length over the longer's.
        balance: up,
        /// The words that are the same at the same place, and their share.
        same_words: up,
        same_share: up,
        /// The share of the words that lie in equal phrases, and the longest of those.
        phrase_share: up,
        longest_phrase: up,
        /// The share of each side's content words that are aligned.
        linked_here: up,
        linked_there: up,
        /// The share of the aligned words that stand for another word, and not the same.
        swapped_share: free,
        /// The share of each side's content, by weight, that the other holds in any order.
        held_here: up,
        held_there: up,
        /// How often the alignment turns back.
        turn_share: down,
        /// By how many words the two texts' steps between aligned words differ.
        drift: down,
        /// The share of the aligned words that both texts quote.
        quoted_share: down,
        translated: free,
        english: free,
    }
}

impl Wording {
    pub(super) fn of(view: &View) -> Self {
        let View { submission, here, there, found, links } = view;
        let (a, b) = (here.text.terms(), there.text.terms());
        let content: Vec<&Link> = links.iter().filter(|link| a[link.here].content).collect();
        let gain = |link: &Link| if link.gain == 0.0 { submission.gain_in_run(link.here) } else { link.gain.max(0.0) };
        let evidence =
            |holds: &dyn Fn(&Link) -> bool| content.iter().filter(|l| holds(l)).map(|l| gain(l)).sum::<f32>();
        let is_name = |link: &Link| {
            // German gives every noun a capital, so an English side decides. The source's case cannot be played with.
            let is_ours = b[link.there].language != Language::ENGLISH && a[link.here].language == Language::ENGLISH;
            let (side, word) = if is_ours { (here, link.here) } else { (there, link.there) };
            let written = side.text.words.spans()[word].of(side.text.text());
            !written.starts_with(char::is_lowercase) && side.words(side.holding(word)).start != word
        };
        let only_in = |side: &Sentences, word: usize, words: &Range<usize>| {
            let places = side.roots.places_of(side.text.terms()[word].root);
            within(places, words).len() == places.len()
        };
        let content_of = |side: &Sentences, words: &Range<usize>| {
            side.text.terms()[words.clone()].iter().filter(|term| term.content).count()
        };
        let held = |side: &Sentences, words: &Range<usize>, other: &Sentences, theirs: &Range<usize>| {
            let content = side.text.terms()[words.clone()].iter().filter(|term| term.content);
            let is_held = |root| !within(other.roots.places_of(root), theirs).is_empty();
            mean(content.map(|term| (f32::from(is_held(term.root)), side.weight(term))))
        };
        let same = submission.same_stretches(there.text, found);
        let lengths = || same.iter().map(Range::len);
        let (words, plain, all) = (found.here.len(), evidence(&|link| !is_name(link)), evidence(&|_| true));
        let steps = || content.windows(2).map(|step| (step[1].here - step[0].here, step[0].there, step[1].there));
        let quoted = submission.quoted_in_both(there.text, found);
        let languages =
            [a[found.here.start + words / 2].language, b[found.there.start + found.there.len() / 2].language];
        Self {
            evidence: found.score,
            density: found.score / words as f32,
            plain_evidence: plain,
            fresh_evidence: evidence(&|l| only_in(here, l.here, &found.here) && only_in(there, l.there, &found.there)),
            name_share: 1.0 - plain / all.max(1.0),
            words: words as f32,
            balance: ratio(words.min(found.there.len()), words.max(found.there.len())),
            same_words: lengths().sum::<usize>() as f32,
            same_share: ratio(lengths().sum(), words),
            phrase_share: ratio(lengths().filter(|&length| length >= PHRASE_WORDS).sum(), words),
            longest_phrase: lengths().max().unwrap_or(0) as f32,
            linked_here: ratio(content.len(), content_of(here, &found.here)),
            linked_there: ratio(content.len(), content_of(there, &found.there)).min(1.0),
            swapped_share: ratio(content.iter().filter(|l| a[l.here].root != b[l.there].root).count(), content.len()),
            held_here: held(here, &found.here, there, &found.there),
            held_there: held(there, &found.there, here, &found.here),
            turn_share: mean(steps().map(|(_, from, to)| (f32::from(to < from), 1.0))),
            drift: mean(steps().map(|(step, from, to)| (step.abs_diff(to.abs_diff(from)).min(30) as f32, 1.0))),
            quoted_share: ratio(quoted.iter().map(Range::len).sum(), words),
            translated: f32::from(languages[0] != languages[1]),
            english: f32::from(languages.contains(&Language::ENGLISH)),
        }
    }
}

crate::features! {
    /// How near in meaning each content word is to the best of those at the same place on the other side.
    Nearness {
        near_here: up,
        near_there: up,
        /// The same for the words that have no equal there. A rewrite swaps a word for its like; a retelling says
        /// something else.
        near_swapped_here: up,
        near_swapped_there: up,
    }
}

impl Nearness {
    pub(super) fn of(view: &View) -> Self {
        /// Only equal roots are this near.
        const EQUAL: f32 = 0.9;
        let content = |side: &Sentences, words: &Range<usize>| -> Vec<(usize, Vector, f32)> {
            let terms = words.clone().zip(&side.text.terms()[words.clone()]).filter(|(_, term)| term.content);
            terms.map(|(word, term)| (word, Vector::of(term), side.weight(term))).collect()
        };
        let (here, there) = (content(&view.here, &view.found.here), content(&view.there, &view.found.there));
        let (mut best_here, mut best_there) = (vec![0.0_f32; here.len()], vec![0.0_f32; there.len()]);
        for ((word, vector, _), best) in here.iter().zip(&mut best_here) {
            let expected = view.expected(*word);
            let middle = there.partition_point(|other| other.0 < expected);
            for at in middle.saturating_sub(NEAR_WORDS)..there.len().min(middle + NEAR_WORDS + 1) {
                let cosine = vector.cosine(&there[at].1);
                (*best, best_there[at]) = (best.max(cosine), best_there[at].max(cosine));
            }
        }
        let under = |limit: f32, best: &[f32], words: &[(usize, Vector, f32)]| {
            let mut kept = best.iter().zip(words).filter(|(best, _)| **best < limit).peekable();
            if kept.peek().is_some() { mean(kept.map(|(best, word)| (*best, word.2))) } else { limit.min(1.0) }
        };
        Self {
            near_here: under(f32::MAX, &best_here, &here),
            near_there: under(f32::MAX, &best_there, &there),
            near_swapped_here: under(EQUAL, &best_here, &here),
            near_swapped_there: under(EQUAL, &best_there, &there),
        }
    }
}
