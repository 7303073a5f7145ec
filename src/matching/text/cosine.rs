//! The cosine of two bags of stems.

use foldhash::HashMap;

use super::Term;

/// The cosine of the counts of the content words' roots, each times its `weight`.
pub fn cosine(a: &[Term], b: &[Term], weight: impl Fn(u32) -> f32) -> f32 {
    // Kept in the order of first use, so that the sums round the same way on every run.
    let mut bags: Vec<(u32, [f32; 2])> = Vec::with_capacity((a.len() + b.len()) / 2);
    let mut places = HashMap::with_capacity_and_hasher(bags.capacity(), Default::default());
    for (side, terms) in [a, b].into_iter().enumerate() {
        for term in terms.iter().filter(|term| term.content) {
            let place = *places.entry(term.root).or_insert_with(|| {
                bags.push((term.root, [0.0; 2]));
                bags.len() - 1
            });
            bags[place].1[side] += 1.0;
        }
    }
    let (mut dot, mut first, mut second) = (0.0, 0.0, 0.0);
    for (root, counts) in bags {
        let weight = weight(root);
        let [x, y] = counts.map(|count| f64::from(count * weight));
        (dot, first, second) = (dot + x * y, first + x * x, second + y * y);
    }
    if dot > 0.0 { (dot / (first * second).sqrt()) as f32 } else { 0.0 }
}
