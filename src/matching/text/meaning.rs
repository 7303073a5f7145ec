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

#[cfg(test)]
mod tests {
    use super::sentence_similarity;
    use crate::text::Words;

    fn similarity(a: &str, b: &str) -> f64 {
        sentence_similarity(Words::of_text(a).terms(), Words::of_text(b).terms()).into()
    }

    #[test]
    fn synonyms_hypernyms_irregular_forms_and_order_all_bear_on_it() {
        let sentence = "The doctor bought a car for his children";
        let [synonyms, hypernyms, unrelated] = [
            "The physician purchased an automobile for his kids",
            "The professional acquired a vehicle for his offspring",
            "The river eroded a cliff for its sediment",
        ]
        .map(|other| similarity(sentence, other));
        assert!(synonyms > 0.9 && synonyms > hypernyms && hypernyms > unrelated, "{synonyms} {hypernyms} {unrelated}");
        assert!(similarity(sentence, "The doctor buys a car for his child") > 0.999);
        assert!(similarity(sentence, "His children bought a car for the doctor") < 0.99);
    }

    /// A measurement: RATINGS names a CSV file of number, sentence, sentence, rating, and "yes" for the paper's pairs.
    #[test]
    #[ignore = "needs a file of rated sentence pairs"]
    fn correlation_with_human_ratings() {
        let mut file = csv::Reader::from_path(std::env::var("RATINGS").unwrap()).unwrap();
        let rows: Vec<(u32, String, String, f64, String)> = file.deserialize().map(Result::unwrap).collect();
        for only_the_papers in [false, true] {
            let chosen = rows.iter().filter(|row| !only_the_papers || row.4 == "yes");
            let pairs: Vec<(f64, f64)> = chosen.map(|row| (similarity(&row.1, &row.2), row.3)).collect();
            let mean = |of: fn(f64, f64) -> f64| pairs.iter().map(|&(x, y)| of(x, y)).sum::<f64>() / pairs.len() as f64;
            let (x, y) = (mean(|x, _| x), mean(|_, y| y));
            let spread = (mean(|x, _| x * x) - x * x) * (mean(|_, y| y * y) - y * y);
            let pearson = (mean(|x, y| x * y) - x * y) / spread.sqrt();
            println!("{} pairs: Pearson's r = {pearson:.3}", pairs.len());
            assert!(pearson > 0.5);
        }
    }
}
