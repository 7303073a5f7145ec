//! Where each distinct value of a sequence occurs.

use std::hash::Hash;

use foldhash::HashMap;

/// The number of a distinct value.
pub type Class = u32;

pub struct Postings<T> {
    classes: HashMap<T, Class>,
    /// Class `c` is at `places[starts[c]..starts[c + 1]]`.
    starts: Vec<u32>,
    places: Vec<u32>,
}

impl<T: Copy + Eq + Hash> Postings<T> {
    /// A `None` takes a place and is not recorded.
    pub fn new(values: impl Iterator<Item = Option<T>>) -> Self {
        let expected = values.size_hint().1.unwrap_or(0);
        let mut classes = HashMap::with_capacity_and_hasher(expected, Default::default());
        let mut occurrences = Vec::with_capacity(expected);
        let mut starts = vec![0; expected + 2];
        for (place, value) in values.enumerate() {
            if let Some(value) = value {
                let fresh = classes.len() as Class;
                let class = *classes.entry(value).or_insert(fresh);
                starts.resize(starts.len().max(class as usize + 3), 0);
                starts[class as usize + 2] += 1;
                occurrences.push((class, place as u32));
            }
        }
        starts.truncate(classes.len() + 2);
        for class in 1..starts.len() {
            starts[class] += starts[class - 1];
        }
        let mut places = vec![0; occurrences.len()];
        for (class, place) in occurrences {
            let next = &mut starts[class as usize + 1];
            places[*next as usize] = place;
            *next += 1;
        }
        Self { classes, starts, places }
    }

    pub fn class(&self, value: T) -> Option<Class> {
        self.classes.get(&value).copied()
    }

    pub fn classes(&self) -> usize {
        self.classes.len()
    }

    /// In rising order.
    pub fn places(&self, class: Class) -> &[u32] {
        &self.places[self.starts[class as usize] as usize..self.starts[class as usize + 1] as usize]
    }

    pub fn places_of(&self, value: T) -> &[u32] {
        self.class(value).map_or(&[], |class| self.places(class))
    }
}

/// The part of sorted `places` that lies in `range`.
pub fn within<'a>(places: &'a [u32], range: &std::ops::Range<usize>) -> &'a [u32] {
    let places = &places[places.partition_point(|&place| (place as usize) < range.start)..];
    &places[..places.partition_point(|&place| (place as usize) < range.end)]
}
