//! The fitted model, which turns a row of features into the probability that a passage is reuse.
//!
//! `tools/judge/fit.py` writes `model.txt`. Each line is a tree, root first: a number is a leaf, and `NAME<=LIMIT`
//! is followed by the tree for when that holds, and then by the other. The leaves add up to the log odds.

use std::sync::LazyLock;

use super::rivals::Hearing;
use crate::matching::align::Likeness;

static MODEL: LazyLock<Model> = LazyLock::new(|| {
    #[cfg(feature = "fitting")]
    if let Some(path) = std::env::var_os("CORPUSD_JUDGE_MODEL") {
        let trial = std::fs::read_to_string(path).expect("CORPUSD_JUDGE_MODEL names a file");
        return Model::read(&trial).expect("the trial model names only known features");
    }
    Model::read(include_str!("model.txt")).expect("a test reads the built-in model")
});

#[derive(Clone, Copy)]
enum Node {
    Leaf(f32),
    /// The next node follows if the feature is within the limit.
    Split {
        feature: u16,
        limit: f32,
        otherwise: u32,
    },
}

struct Model {
    nodes: Vec<Node>,
    roots: Vec<usize>,
}

/// Each feature's name and direction, in the order of a row.
pub fn names() -> Vec<(&'static str, &'static str)> {
    [&Likeness::names(), Hearing::NAMES].concat()
}

pub fn row(likeness: &Likeness, hearing: Hearing) -> Vec<f32> {
    likeness.features.iter().copied().chain(hearing.values()).collect()
}

pub fn probability(likeness: &Likeness, hearing: Hearing) -> f32 {
    if likeness.rests_on_names {
        return 0.0;
    }
    let row = row(likeness, hearing);
    let leaf = |&root: &usize| {
        let mut at = root;
        loop {
            match MODEL.nodes[at] {
                Node::Leaf(value) => return value,
                Node::Split { feature, limit, otherwise } => {
                    at = if row[usize::from(feature)] <= limit { at + 1 } else { otherwise as usize };
                }
            }
        }
    };
    1.0 / (1.0 + (-MODEL.roots.iter().map(leaf).sum::<f32>()).exp())
}

impl Model {
    fn read(text: &str) -> Option<Self> {
        let features = names().into_iter().map(|(name, _)| name).zip(0..).collect();
        let mut model = Self { nodes: Vec::new(), roots: Vec::new() };
        for line in text.lines() {
            model.roots.push(model.nodes.len());
            model.read_tree(&mut line.split(' '), &features)?;
        }
        Some(model)
    }

    fn read_tree(&mut self, words: &mut std::str::Split<char>, features: &foldhash::HashMap<&str, u16>) -> Option<()> {
        let (word, at) = (words.next()?, self.nodes.len());
        let Some((name, limit)) = word.split_once("<=") else {
            self.nodes.push(Node::Leaf(word.parse().ok()?));
            return Some(());
        };
        self.nodes.push(Node::Leaf(0.0));
        self.read_tree(words, features)?;
        let otherwise = self.nodes.len() as u32;
        self.nodes[at] = Node::Split { feature: *features.get(name)?, limit: limit.parse().ok()?, otherwise };
        self.read_tree(words, features)
    }
}

#[cfg(test)]
mod tests {
    use super::Model;

    #[test]
    fn the_built_in_model_names_only_known_features() {
        assert!(Model::read(include_str!("model.txt")).is_some_and(|model| model.roots.len() > 100));
        assert!(Model::read("colour<=1 0.5 -0.5").is_none() && Model::read("words<=1 0.5").is_none());
    }
}
