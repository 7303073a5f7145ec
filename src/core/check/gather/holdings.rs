//! What a search reads beside an index: the archive's store, or a library.

use crate::api;
use crate::archive::store::{StoreReader, StoredText};
use crate::error::Result;
use crate::library::Library;
use crate::matching::text::Analysed;
use crate::model::{Extracted, TextId};

/// Near enough to bound how much text is held at once.
const BYTES_A_WORD: usize = 6;

/// A text that has been read. What is left to do with it needs no connection, so any thread can do that.
pub struct Fetched {
    pub words: usize,
    rest: Box<dyn FnOnce() -> Result<Analysed> + Send>,
}

impl Fetched {
    fn stored(text: StoredText) -> Self {
        Self { words: text.words, rest: Box::new(move || text.analyse()) }
    }

    pub fn analyse(self) -> Result<Analysed> {
        (self.rest)()
    }
}

pub trait Holdings {
    /// A library has no drafts, no metadata to filter by, and nobody to tell that their text was copied.
    const IS_LIBRARY: bool;

    /// In the order of the texts, and for each text the oldest first.
    fn holders_of(&self, texts: &[TextId]) -> Result<Vec<(api::Document, TextId)>>;

    fn text(&self, id: TextId) -> Result<Option<Extracted>>;

    fn stored_text(&self, id: TextId) -> Result<Option<Fetched>>;

    /// At least the words within `margin` of `places`.
    fn text_around(&self, id: TextId, places: &[usize], margin: usize) -> Result<Option<Fetched>>;
}

impl Holdings for StoreReader {
    const IS_LIBRARY: bool = false;

    fn holders_of(&self, texts: &[TextId]) -> Result<Vec<(api::Document, TextId)>> {
        StoreReader::holders_of(self, texts)
    }

    fn text(&self, id: TextId) -> Result<Option<Extracted>> {
        StoreReader::text(self, id)
    }

    fn stored_text(&self, id: TextId) -> Result<Option<Fetched>> {
        Ok(StoreReader::stored_text(self, id)?.map(Fetched::stored))
    }

    fn text_around(&self, id: TextId, places: &[usize], margin: usize) -> Result<Option<Fetched>> {
        Ok(StoreReader::text_around(self, id, places, margin)?.map(Fetched::stored))
    }
}

impl Holdings for Library {
    const IS_LIBRARY: bool = true;

    fn holders_of(&self, texts: &[TextId]) -> Result<Vec<(api::Document, TextId)>> {
        Ok(texts.iter().map(|&text| (self.document(text), text)).collect())
    }

    fn text(&self, id: TextId) -> Result<Option<Extracted>> {
        Ok(Some(self.article(id)?.into_extracted()))
    }

    fn stored_text(&self, id: TextId) -> Result<Option<Fetched>> {
        let article = self.article(id)?;
        let words = article.text.len() / BYTES_A_WORD;
        Ok(Some(Fetched { words, rest: Box::new(move || Ok(Analysed::new(article.into_extracted()))) }))
    }

    /// An article is packed in one piece.
    fn text_around(&self, id: TextId, _: &[usize], _: usize) -> Result<Option<Fetched>> {
        self.stored_text(id)
    }
}
