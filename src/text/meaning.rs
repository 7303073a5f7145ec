//! The sentence similarity of Li, McLean, Bandar, O'Shea and Crockett (2006), over WordNet.

use super::{Sense, Term};

/// How fast similarity falls with the path between two senses.
const PATH_DECAY: f32 = 0.2;
/// How fast it rises with the depth of their common ancestor.
const DEPTH_GAIN: f32 = 0.45;
/// Lower word similarities are noise in the semantic vector.
const SEMANTIC_FLOOR: f32 = 0.2;
/// And in the order vector.
const ORDER_FLOOR: f32 = 0.4;
/// Meaning's share of the result; word order has the rest.
const SEMANTIC_SHARE: f32 = 0.85;
/// ln of the size of the corpus that the paper takes word information from, a million words.
const CORPUS_NATS: f32 = 13.8;
/// Rarer senses link almost any two words.
const SENSES: usize = 3;

struct Word {
    root: u32,
    information: f32,
    lineages: Vec<Vec<Sense>>,
}

impl Word {
    fn new(term: &Term) -> Self {
        let senses = term.senses().take(if term.content { SENSES } else { 0 });
        Self {
            root: term.root,
            information: (term.rarity() / CORPUS_NATS).min(1.0),
            lineages: senses.map(|sense| sense.lineage().collect()).collect(),
        }
    }

    fn similarity(&self, other: &Self) -> f32 {
        if self.root == other.root {
            return 1.0;
        }
        let pairs = self.lineages.iter().flat_map(|a| other.lineages.iter().map(move |b| (a, b)));
        let of_senses = pairs.map(|(a, b)| {
            let depth = a.iter().rev().zip(b.iter().rev()).take_while(|(x, y)| x == y).count();
            match (depth, a.len() + b.len() - 2 * depth) {
                (0, _) => 0.0,
                // Verbs and adjectives lie in shallow trees, where depth would understate a synonym.
                (_, 0) => 1.0,
                (_, path) => (-PATH_DECAY * path as f32).exp() * (DEPTH_GAIN * (depth - 1).max(1) as f32).tanh(),
            }
        });
        of_senses.fold(0.0, f32::max)
    }
}

/// From 0 to 1. The time grows with the product of the two lengths.
pub fn sentence_similarity(a: &[Term], b: &[Term]) -> f32 {
    let sentences = [a, b].map(|terms| terms.iter().map(Word::new).collect::<Vec<_>>());
    let mut joint: Vec<&Word> = sentences.iter().flatten().collect();
    joint.sort_by_key(|word| word.root);
    joint.dedup_by_key(|word| word.root);

    let (mut dot, mut norms, mut apart, mut together) = (0.0, [0.0f32; 2], 0.0f32, 0.0f32);
    for word in joint {
        let [(x, x_place), (y, y_place)] = sentences.each_ref().map(|sentence| entries(word, sentence));
        dot += x * y;
        norms = [norms[0] + x * x, norms[1] + y * y];
        apart += (x_place - y_place).powi(2);
        together += (x_place + y_place).powi(2);
    }
    if dot == 0.0 {
        return 0.0;
    }
    let order = 1.0 - (apart / together).sqrt();
    SEMANTIC_SHARE * dot / (norms[0] * norms[1]).sqrt() + (1.0 - SEMANTIC_SHARE) * order
}

/// The entries for `word` in a sentence's semantic vector and order vector.
fn entries(word: &Word, sentence: &[Word]) -> (f32, f32) {
    let same = sentence.iter().position(|other| other.root == word.root).map(|at| (at, 1.0));
    let nearest = || sentence.iter().map(|other| word.similarity(other)).enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
    match same.or_else(nearest) {
        Some((at, similarity)) if similarity > SEMANTIC_FLOOR => (
            similarity * word.information * sentence[at].information,
            if similarity > ORDER_FLOOR { (at + 1) as f32 } else { 0.0 },
        ),
        _ => (0.0, 0.0),
    }
}
