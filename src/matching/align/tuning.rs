//! The matcher's tuned constants. Scores are in nats, and lengths in words.

use std::ops::Range;

// What a shared word is worth.

/// No word is taken to be rarer than this, since any subject makes its own words common.
pub const RAREST: f32 = 10.0;
/// How far a word's repeats in the two texts raise its chance of being shared by accident.
pub const REPEAT_WEIGHT: f32 = 0.5;
/// A shorter text is taken to be this long when its repeats are turned into a rate.
pub const SHORTEST_TEXT: f32 = 300.0;
/// ln of the number of places near a chain's end at which a chance word could continue it.
pub const PLACE_COST: f32 = 3.3;
/// For each neighbouring function word that is the same too.
pub const BESIDE_GAIN: f32 = 0.8;
/// What a pair pays when its words are neighbours and not equal, since a rewrite keeps more words than it changes.
pub const NEIGHBOUR_COST: f32 = 1.1;
/// Further neighbours add as much chance as evidence.
pub const MOST_NEIGHBOURS: usize = 24;

/// This many words of a list or a table of ticks are as one word of a run: two honest lists of the world's
/// countries stay apart, and two copies of a long register do not.
pub const FORMULAIC_WORDS_A_WORD: usize = 25;

// Chains.

/// For each word skipped on the side that skips more.
pub const SKIP_COST: f32 = 0.23;
/// For a step back in the source, as when a sentence is turned passive or shuffled.
pub const TURN_COST: f32 = 3.4;
/// The longest step.
pub const LONGEST_STEP: usize = 36;
/// What a word loses when it follows the last one directly in both texts: a name or a term such as
/// "carbon dioxide" is one choice, however many words it has.
pub const TERM_DISCOUNT: f32 = 0.45;
/// A chain ends when it has lost this much since its peak, so a strong start cannot carry it through original text.
pub const LONGEST_FALL: f32 = 6.5;
/// A lower score is no fragment.
pub const FRAGMENT_SCORE: f32 = 8.0;

// Passages.

/// A longer stretch without a stop is not treated as one sentence.
pub const LONGEST_SENTENCE: usize = 80;
/// What each further fragment must pay, since one is often found near another by chance.
pub const JOIN_COST: f32 = 10.0;
/// Fragments further apart in the submission are separate passages.
pub const JOIN_GAP_HERE: usize = 30;
/// And so are those further apart in the source.
pub const JOIN_GAP_THERE: usize = 60;
/// How many chance fragments may lie between two pieces of a passage.
pub const MOST_STRAYS: usize = 3;
/// A whole sentence of this many words between two copies is the writer's own.
pub const OWN_SENTENCE: usize = 5;
/// Two texts on different subjects do not reach this score by chance.
pub const FIRM_SCORE: f32 = 39.0;
/// A match from this score is worth aligning the source with more of the submission.
pub const SECOND_LOOK_SCORE: f32 = 25.0;
/// A lower score is not put to the judge.
pub const WEAK_SCORE: f32 = 21.0;
/// Two sources that share a run of this many words are copies of each other at that place.
pub const COPIED_RUN: usize = 40;
/// A close edit keeps this many of its source's words in place, and they are this share of its own.
pub const CLOSE_EDIT_WORDS: usize = 40;
pub const CLOSE_EDIT_SHARE: f32 = 0.8;
/// A reshuffled passage and its source hold this share of each other's content, with this score beside names.
pub const RESHUFFLED_SHARE: f32 = 0.9;
pub const RESHUFFLED_SCORE: f32 = 24.0;
/// Names and numbers are the same in any language, so a translation needs this score from its other words.
pub const TRANSLATED_SCORE: f32 = 12.0;
/// Nobody quotes more words than this at once, so two texts cannot hide a copy in quotation marks.
pub const LONGEST_QUOTATION: usize = 300;
/// Fewer words say nothing to a reviewer.
pub const SHORTEST_PASSAGE: usize = 5;
/// A run this long is longer than any stock phrase.
pub const CERTAIN_RUN: usize = 26;
/// A passage with this share of its words in exact runs is a copy, and its edges are the runs' edges.
pub const MOSTLY_EXACT: f32 = 0.85;

// Edges.

/// An exact run goes on into the next sentence by this many words by chance.
pub const STRAY_WORDS: usize = 2;
/// Beside a copy, a sentence with no more aligned content words than this is the writer's own.
pub const CHANCE_LINKS: f32 = 2.0;
/// How many sentences a passage can grow by at each end.
pub const MOST_SENTENCES: usize = 6;
/// A sentence at the edge with a lower share of aligned content words is left out.
pub const EDGE_SHARE: f32 = 0.1;
/// And so is one under this part of the square of the whole passage's share: a close copy has sharp edges.
pub const EDGE_RELATIVE_SHARE: f32 = 0.6;
/// The aligned words that sentences at the edge must have to spare if they lie in another paragraph.
pub const PARAGRAPH_COST: f32 = 1.0;
/// What a content word without a counterpart costs a sentence that would join a passage, in the submission.
pub const MISS_COST_HERE: f32 = 1.8;
/// And in the source, of which a rewrite drops more.
pub const MISS_COST_THERE: f32 = 1.0;
/// The least that a word with a counterpart gains.
pub const LEAST_GAIN: f32 = 0.5;
/// What a further sentence must gain.
pub const SENTENCE_COST: f32 = 1.5;
/// The allowance for the rest of a sentence that a rewrite has begun: people rewrite whole sentences.
pub const FINISH_GAIN: f32 = 4.0;
/// How far beyond the passage's source a counterpart may lie.
pub const EDGE_REACH: usize = 30;
/// Counted passages this close in the submission are one, if they are near each other in the source.
pub const MERGE_GAP_HERE: usize = 10;
/// How near.
pub const MERGE_GAP_THERE: usize = 120;

// Passages that follow a source.

/// Within a passage, a sentence has a counterpart from this cosine of their meanings.
pub const COUNTERPART_COSINE: f32 = 0.5;
/// Outside one, the writer's own abstract sentences reach that too, and this is needed.
pub const GAP_COSINE: f32 = 0.55;
/// Such a counterpart lies within this many sentences of where it should be.
pub const GAP_SENTENCES: usize = 6;
/// A submission of which this share follows a source gets a second look before the first passage and after the last too.
pub const FOLLOWED_SHARE: f32 = 0.4;

// The writer's additions.

/// An inserted sentence has this many words; a shorter one may be a rewrite that kept no word.
pub const INSERTED_WORDS: usize = 6;
/// An inserted sentence shares at most this much with the passage's source.
pub const INSERTED_SHARE: f32 = 0.2;
/// So much of a whole paragraph within a rewrite is chance, if it has this many words.
pub const OWN_PARAGRAPH_SHARE: f32 = 0.17;
pub const OWN_PARAGRAPH_WORDS: usize = 25;
/// A piece with fewer aligned words was only a chance neighbour.
pub const FEWEST_LINKS: usize = 4;

// Summaries.

/// A summary is one paragraph of about this many words.
pub const SUMMARY_WORDS: Range<usize> = 40..250;
/// The text that it sums up is at most this many times as long.
pub const MOST_SHRUNK: usize = 20;
/// The share of a paragraph's content words that the source must hold.
pub const SUMMARY_SHARE: f32 = 0.7;
/// The same for one sentence at its edge.
pub const SUMMARY_EDGE_SHARE: f32 = 0.5;
/// The score that its scattered fragments must reach together.
pub const SUMMARY_SCORE: f32 = 40.0;
/// What each of them must pay.
pub const SUMMARY_JOIN_COST: f32 = 8.0;
/// The evidence from which a sentence of the source is one that the summary drew on.
pub const SUMMARY_SENTENCE_SCORE: f32 = 5.0;
/// A summary is at most this share of the length of the text that it sums up.
pub const SUMMARY_LENGTH: f32 = 0.3;

// Grades of sentence pairs.

/// A pair that keeps this share of the longer side's words, in order, is lightly edited.
pub const EDITED_SHARE: f32 = 0.65;
/// A tf-isf cosine above this is a paraphrase without more ado.
pub const CLEAR_COSINE: f32 = 0.6;
/// Between this and the above, WordNet decides.
pub const GREY_COSINE: f32 = 0.4;
/// Unrelated sentences of ordinary length score up to about 0.5 on the WordNet measure.
pub const SAME_MEANING: f32 = 0.6;
/// Short unrelated sentences score high on it, so it is not asked about them.
pub const FEWEST_WORDS_FOR_MEANING: usize = 6;
