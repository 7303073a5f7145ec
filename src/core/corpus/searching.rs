//! Answers full-text searches.

use super::Corpus;
use crate::api;
use crate::archive::search;
use crate::error::Result;
use crate::model::{Task, paging};

impl Corpus {
    pub fn search_documents(
        &self,
        request: api::SearchDocumentsRequest,
        task: &Task,
    ) -> Result<api::SearchDocumentsResponse> {
        let start = paging::start(&request.page_token, |token| token.parse::<u32>().ok())? as usize;
        let size = if request.page_size == 0 { search::DEFAULT_HITS } else { paging::size(request.page_size) };
        let (index, store) = self.indexer.view()?;
        search::page(&index, &store, &request, start..start + size, task)
    }
}
