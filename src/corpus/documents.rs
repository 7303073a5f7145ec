//! Gets, lists, updates and deletes documents.

use super::Corpus;
use crate::api::delete_documents_request::Target as Named;
use crate::archive::ingest::{Field, restate_metadata, validate_metadata};
use crate::archive::reindex::Help;
use crate::archive::store::{DocumentId, Target};
use crate::error::{Error, Reason, Result};
use crate::model::{Task, paging};
use crate::{api, check};

fn not_found(what: &str, name: &str) -> Error {
    Error::new(
        Reason::NotFound,
        format!("no document has the {what} {name:?}; `corpusd list` shows those that are held"),
    )
}

impl Corpus {
    pub fn get_document(&self, request: api::GetDocumentRequest, _: &Task) -> Result<api::GetDocumentResponse> {
        let reader = self.store.read()?.frozen()?;
        let (document, _) = match (request.id.as_str(), request.key.as_str()) {
            (id, "") if !id.is_empty() => reader.document(id)?.ok_or_else(|| not_found("id", id))?,
            ("", key) if !key.is_empty() => reader.document_by_key(key)?.ok_or_else(|| not_found("key", key))?,
            _ => return Err(Error::invalid("set either id or key")),
        };
        let extracted = if request.include_text { reader.extracted(&document.id)? } else { None };
        let extraction = extracted.map(|extracted| check::describe(&document.path, &extracted));
        Ok(api::GetDocumentResponse { document: Some(document), extraction })
    }

    pub fn list_documents(
        &self,
        request: api::ListDocumentsRequest,
        task: &Task,
    ) -> Result<api::ListDocumentsResponse> {
        let (after, size) = (paging::start(&request.page_token, DocumentId::parse)?, paging::size(request.page_size));
        let mut documents = self.store.read()?.list(&request.filter.unwrap_or_default(), after, size + 1, task)?;
        let next_page_token = paging::cut(&mut documents, size, |last| last.id.clone());
        Ok(api::ListDocumentsResponse { documents, next_page_token })
    }

    pub fn update_document(
        &self,
        request: api::UpdateDocumentRequest,
        _: &Task,
    ) -> Result<api::UpdateDocumentResponse> {
        let metadata = request.metadata.unwrap_or_default();
        validate_metadata(&metadata)?;
        let fields = Field::masked(&request.update_mask.unwrap_or_default().paths, &metadata)?;
        let id = DocumentId::parse(&request.id).ok_or_else(|| not_found("id", &request.id))?;
        self.store.change(|changes| {
            let old = changes.records(Target::Id(id))?.pop().ok_or_else(|| not_found("id", &request.id))?;
            changes.save(Some(&old), restate_metadata(&old, &metadata, &fields))?;
            Ok(api::UpdateDocumentResponse { document: Some(changes.document(id)?) })
        })
    }

    /// Deleting what is not there deletes nothing and succeeds, so that a retry is safe.
    pub fn delete_documents(
        &self,
        request: api::DeleteDocumentsRequest,
        _: &Task,
    ) -> Result<api::DeleteDocumentsResponse> {
        let targets = match &request.target {
            Some(Named::Id(id)) if !id.is_empty() => Vec::from_iter(DocumentId::parse(id).map(Target::Id)),
            Some(Named::Key(key)) if !key.is_empty() => vec![Target::Key(key), Target::MembersOfKey(key)],
            Some(Named::OrderId(order)) if !order.is_empty() => vec![Target::Order(order)],
            Some(Named::AuthorId(author)) if !author.is_empty() => vec![Target::Author(author)],
            _ => return Err(Error::invalid("name what to delete: an id, a key, an order_id or an author_id")),
        };
        let deleted = self.store.change(|changes| {
            let mut deleted = 0;
            for target in targets {
                let records = changes.records(target)?;
                changes.erase(&records, true)?;
                changes.erase_jobs(target)?;
                deleted += records.len() as u32;
            }
            Ok(deleted)
        })?;
        self.after_erasing()?;
        tracing::info!(documents = deleted, "deleted");
        Ok(api::DeleteDocumentsResponse { deleted })
    }

    /// Takes deleted text out of searches and of the store's log now, and out of the index's files soon.
    pub(super) fn after_erasing(&self) -> Result<()> {
        self.indexer.request_upkeep();
        self.indexer.publish(Help::default())?;
        self.store.empty_log().map(drop)
    }
}
