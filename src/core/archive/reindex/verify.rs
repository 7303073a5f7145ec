//! Checks the index against the store.

use super::{Help, Indexer};
use crate::archive::index::Snapshot;
use crate::archive::store::StoreReader;
use crate::error::Result;
use crate::matching::text::Words;
use crate::model::TextId;

/// How many texts, evenly spread, are read again and looked up word by word.
const SAMPLED_TEXTS: usize = 2_000;

impl Indexer {
    /// What is wrong between the serving generation and the store.
    pub fn verify(&self) -> Result<Vec<String>> {
        let feeding = self.feeding.lock();
        let Some(serving) = self.state.lock().serving.clone() else {
            return Ok(vec!["there is no index yet; `corpusd reindex` builds it".to_owned()]);
        };
        // The index is brought to exactly the state that the reader sees, whatever is written meanwhile.
        let reader = self.store.read()?.frozen()?;
        let head = reader.position()?;
        while serving.step(&self.store, head, Help::default())?.is_some() {}
        serving.commit()?;
        let snapshot = serving.index.snapshot();
        let indexed = snapshot.text_ids();
        drop(feeding);
        let mut problems = serving.index.verify_files().unwrap_or_else(|error| vec![error.message]);
        match indexed {
            Err(error) => problems.push(error.message),
            Ok(mut indexed) => {
                indexed.sort_unstable();
                let mut stored = reader.arrivals(Default::default(), head, u32::MAX)?;
                let misread = misread(&snapshot, &reader, &stored)?;
                let extra = indexed.iter().filter(|id| stored.binary_search(id).is_err()).count();
                let twice = indexed.windows(2).filter(|pair| pair[0] == pair[1]).count();
                stored.retain(|id| indexed.binary_search(id).is_err());
                let newest = self.store.read()?;
                let deleted_since = newest.removals(head, newest.position()?)?;
                stored.retain(|id| !deleted_since.contains(id));
                let counts = [
                    (stored.len(), "lacks"),
                    (extra, "still holds"),
                    (twice, "repeats"),
                    (misread, "has other words for"),
                ];
                let wrong = counts.into_iter().filter(|(count, _)| *count > 0);
                problems.extend(wrong.map(|(count, verb)| format!("the index {verb} {count} texts")));
            }
        }
        Ok(problems.into_iter().map(|problem| format!("{problem}; run `corpusd reindex`")).collect())
    }
}

/// How many of the sampled texts the index holds with other words than the store does.
fn misread(index: &Snapshot, store: &StoreReader, texts: &[TextId]) -> Result<usize> {
    let mut wrong = 0;
    for &id in texts.iter().step_by(texts.len().div_ceil(SAMPLED_TEXTS).max(1)) {
        if let Some(text) = store.text(id)? {
            wrong += usize::from(index.lacks_words(id, &Words::of(&text))?);
        }
    }
    Ok(wrong)
}
