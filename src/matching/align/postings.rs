//! Where each root occurs among a text's content words.

use foldhash::HashMap;

use crate::text::Term;

/// The number of a distinct root.
pub type Class = u32;

#[derive(Clone)]
pub struct Postings {
    classes: HashMap<u32, Class>,
    /// Class `c` is at `places[starts[c]..starts[c + 1]]`.
    starts: Vec<u32>,
    places: Vec<u32>,
    /// The class and the place of each content word, in the text's order.
    pub words: Vec<(Class, u32)>,
}

/// The place and the root of each content word. About every other word is one, so this avoids branching on it.
fn content_roots(terms: &[Term]) -> Vec<(u32, u32)> {
    let (mut found, mut count) = (vec![(0, 0); terms.len()], 0);
    for (term, place) in terms.iter().zip(0..) {
        found[count] = (place, term.root);
        count += usize::from(term.content);
    }
    found.truncate(count);
    found
}

impl Postings {
    /// `first` is the place of the first term.
    pub fn new(terms: &[Term], first: usize) -> Self {
        let roots = content_roots(terms);
        let mut classes = HashMap::with_capacity_and_hasher(roots.len(), Default::default());
        let mut starts = vec![0; roots.len() + 2];
        let classify = |(place, root): (u32, u32)| {
            let fresh = classes.len() as Class;
            let class = *classes.entry(root).or_insert(fresh);
            starts[class as usize + 2] += 1;
            (class, first as u32 + place)
        };
        let occurrences: Vec<(Class, u32)> = roots.into_iter().map(classify).collect();
        starts.truncate(classes.len() + 2);
        for class in 1..starts.len() {
            starts[class] += starts[class - 1];
        }
        let mut places = vec![0; occurrences.len()];
        for &(class, place) in &occurrences {
            let next = &mut starts[class as usize + 1];
            places[*next as usize] = place;
            *next += 1;
        }
        Self { classes, starts, places, words: occurrences }
    }

    pub fn class(&self, root: u32) -> Option<Class> {
        self.classes.get(&root).copied()
    }

    pub fn classes(&self) -> usize {
        self.classes.len()
    }

    /// In rising order.
    pub fn places(&self, class: Class) -> &[u32] {
        &self.places[self.starts[class as usize] as usize..self.starts[class as usize + 1] as usize]
    }

    pub fn places_of(&self, root: u32) -> &[u32] {
        self.class(root).map_or(&[], |class| self.places(class))
    }
}
