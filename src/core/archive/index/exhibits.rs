//! Finds the texts that cite a work, or show a table or a figure.

use tantivy::schema::IndexRecordOption;

use super::packed;
use super::snapshot::{Snapshot, unreadable};
use crate::error::Result;
use crate::model::TextId;

impl Snapshot {
    pub fn has_exhibits(&self) -> bool {
        self.layout.exhibits.is_some()
    }

    /// The texts that have one of `matching::exhibits`' keys. Nothing if more than `most` do.
    pub fn exhibitors(&self, key: u32, most: usize) -> Result<Option<Vec<TextId>>> {
        let (mut texts, Some(field)) = (Vec::new(), self.layout.exhibits) else { return Ok(Some(Vec::new())) };
        for segment in self.segments() {
            let lists = segment.reader.inverted_index(field).map_err(unreadable)?;
            let Some(list) = lists.terms().get(packed::stem_term(key)).map_err(unreadable)? else { continue };
            let mut block =
                lists.read_block_postings_from_terminfo(&list, IndexRecordOption::Basic).map_err(unreadable)?;
            while !block.docs().is_empty() {
                let live = block
                    .docs()
                    .iter()
                    .filter(|&&doc| doc < segment.reader.max_doc() && !segment.reader.is_deleted(doc));
                texts.extend(live.filter_map(|&doc| segment.text(doc)));
                if texts.len() > most {
                    return Ok(None);
                }
                block.advance();
            }
        }
        Ok(Some(texts))
    }
}
