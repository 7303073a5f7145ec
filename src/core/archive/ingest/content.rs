//! A document made ready for the store and the index, before any lock is taken.

use std::collections::HashSet;

use crate::archive::duplicates;
use crate::archive::index::Indexable;
use crate::archive::store::{Changes, PackedText, Record};
use crate::error::Result;
use crate::extract;
use crate::matching::text;
use crate::model::{Extracted, Format, Properties};

pub struct Content {
    pub words: Indexable,
    /// The size of the text, by which a batch's memory is judged.
    pub(super) bytes: usize,
    pub storable: Storable,
}

/// The part that the store needs, which is far smaller than the words.
pub struct Storable {
    text: PackedText,
    format: Format,
    properties: Properties,
}

impl Content {
    pub fn new(extracted: Extracted) -> Result<Self> {
        let words = Indexable::of(&extracted);
        let shingles = text::shingles(&words.words);
        let sketch = duplicates::sketch(&shingles).map(Vec::from).unwrap_or_default();
        let text = PackedText::new(&extracted, &words.words, &shingles, sketch)?;
        let bytes = extracted.text.len() + extracted.figures.iter().map(|figure| figure.shades.len()).sum::<usize>();
        let storable = Storable { text, format: extracted.format, properties: extracted.properties };
        Ok(Self { words, bytes, storable })
    }
}

impl Storable {
    /// Stores the text, and gives a record that holds it and is otherwise blank or like `old`.
    pub fn record(&self, changes: &mut Changes, old: Option<&Record>) -> Result<Record> {
        let text = changes.keep_text(&self.text)?;
        let base = old.cloned().unwrap_or_else(|| Record::new(text));
        Ok(Record {
            text,
            format: self.format,
            properties: self.properties.clone(),
            extractor: extract::VERSION,
            ..base
        })
    }
}

/// An archive can hold two members of one name, and neither may replace the other.
pub fn distinct_name(name: String, taken: &mut HashSet<String>) -> String {
    let mut distinct = name.clone();
    // Starting from the count of names keeps thousands of equal ones from costing their square.
    let mut number = taken.len();
    while !taken.insert(distinct.clone()) {
        number += 1;
        distinct = format!("{name} ({number})");
    }
    distinct
}
