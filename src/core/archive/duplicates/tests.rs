//! Linking against brute force, and its cost when thousands of texts are alike.

use super::*;

fn random(rng: &mut fastrand::Rng, size: usize) -> Vec<u64> {
    (0..size).map(|_| rng.u64(..)).collect()
}

/// The same shingles with some of them replaced.
fn edited(rng: &mut fastrand::Rng, shingles: &[u64], edits: usize) -> Vec<u64> {
    let mut copy = shingles.to_vec();
    rng.shuffle(&mut copy);
    copy[..edits].fill_with(|| rng.u64(..));
    copy
}

/// The forest, and how many pairs were confirmed exactly.
fn linked(texts: &mut [Vec<u64>], threshold: f64) -> (Forest, usize) {
    texts.iter_mut().for_each(|text| text.sort_unstable());
    let sketches: Vec<Sketch> = texts.iter().map(|text| sketch(text).unwrap()).collect();
    let mut confirmations = 0;
    let forest = link(&sketches, threshold, &Task::default(), |a, b| {
        confirmations += 1;
        Ok(text::jaccard(&texts[a], &texts[b]))
    });
    (forest.unwrap(), confirmations)
}

/// Every pair that shares a shingle, with its similarity. All other pairs have none.
fn brute_force(texts: &[Vec<u64>]) -> Vec<(usize, usize, f64)> {
    let mut holders: Vec<(u64, usize)> = texts
        .iter()
        .enumerate()
        .flat_map(|(number, text)| text.iter().map(move |&shingle| (shingle, number)))
        .collect();
    holders.sort_unstable();
    let mut pairs = HashSet::new();
    for sharing in holders.chunk_by(|a, b| a.0 == b.0) {
        for (at, a) in sharing.iter().enumerate() {
            pairs.extend(sharing[..at].iter().map(|b| (b.1, a.1)));
        }
    }
    pairs.into_iter().map(|(a, b)| (a, b, text::jaccard(&texts[a], &texts[b]))).collect()
}

#[test]
fn planted_pairs_are_found_and_nothing_under_the_threshold_is_linked() {
    let mut rng = fastrand::Rng::with_seed(6);
    let mut texts = Vec::new();
    while texts.len() < 5000 {
        let size = rng.usize(20..400);
        let original = random(&mut rng, size);
        for _ in 0..rng.usize(..4) {
            let edits = rng.usize(1..=size * 2 / 5);
            texts.push(edited(&mut rng, &original, edits));
        }
        texts.push(original);
    }
    for threshold in [0.5, 0.65, 0.8, 0.95] {
        let (mut found, _) = linked(&mut texts, threshold);
        let mut pairs = brute_force(&texts);
        pairs.retain(|pair| pair.2 >= threshold);
        let mut truth = Forest::new(texts.len());
        pairs.iter().for_each(|&(a, b, similarity)| truth.join(a, b, similarity));
        let recalled = pairs.iter().filter(|&&(a, b, _)| found.root(a) == found.root(b)).count();
        println!("threshold {threshold}: {recalled} of {} pairs", pairs.len());
        assert!(
            pairs.len() > 100 && recalled * 100 >= pairs.len() * 99,
            "{recalled} of {} at {threshold}",
            pairs.len()
        );
        for text in 0..texts.len() {
            let root = found.root(text);
            assert_eq!(truth.root(text), truth.root(root), "a link under {threshold}");
            assert!(found.weakest[root] >= threshold);
        }
    }
}

#[test]
fn five_thousand_near_copies_cost_one_confirmation_each() {
    let mut rng = fastrand::Rng::with_seed(7);
    let original = random(&mut rng, 200);
    let mut texts: Vec<_> = (0..5000).map(|_| edited(&mut rng, &original, 4)).collect();
    let (mut forest, confirmations) = linked(&mut texts, 0.8);
    assert!((0..texts.len()).all(|text| forest.root(text) == 0));
    assert_eq!(confirmations, texts.len() - 1);
}

#[test]
fn texts_just_under_the_threshold_cost_a_bounded_number_each_and_hide_no_copy() {
    let mut rng = fastrand::Rng::with_seed(8);
    let template = random(&mut rng, 170);
    let mut texts: Vec<_> = (0..3000).map(|_| [template.clone(), random(&mut rng, 30)].concat()).collect();
    let copy = edited(&mut rng, &texts[1234], 2);
    texts.push(copy);
    let (mut forest, confirmations) = linked(&mut texts, 0.8);
    assert_eq!((0..texts.len()).filter(|&text| forest.root(text) != text).collect::<Vec<_>>(), [3000]);
    assert!(confirmations < texts.len() * usize::from(FREE_FAILURES), "{confirmations}");
}
