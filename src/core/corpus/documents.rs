//! Gets, lists and updates documents.

use super::Corpus;
use crate::archive::ingest::{apply_facts, restate_metadata, validate_metadata, with_orders};
use crate::archive::store::names::{TypedPath, bare};
use crate::archive::store::{Deed, DocumentId, Field, Target};
use crate::error::{Error, Reason, Result};
use crate::model::{Task, paging};
use crate::{api, check};

fn not_found(what: &str, name: &str) -> Error {
    Error::new(Reason::NotFound, format!("no document has the {what} {name:?}"))
        .hint("; `corpusd list` shows those that are held")
}

impl Corpus {
    pub fn get_document(&self, request: api::GetDocumentRequest, task: &Task) -> Result<api::GetDocumentResponse> {
        let reader = self.store.read()?.frozen()?;
        let (document, _) = match (request.id.as_str(), request.key.as_str()) {
            (id, "") if !id.is_empty() => reader.document(id)?.ok_or_else(|| not_found("id", id))?,
            ("", key) if !key.is_empty() => reader.document_by_key(key)?.ok_or_else(|| not_found("key", key))?,
            _ => return Err(Error::invalid("set either id or key")),
        };
        let extracted = if request.include_text { reader.extracted(&document.id)? } else { None };
        drop(reader);
        if extracted.is_some() {
            let order_id = document.metadata.as_ref().map(|known| known.order_id.clone()).unwrap_or_default();
            self.store
                .note(task, Deed { order_id, document_id: document.id.clone(), ..Deed::new(api::Action::Read) })?;
        }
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

    /// The files that could not be read, each with its order.
    pub fn failed_files(&self) -> Result<Vec<(String, api::FileProblem)>> {
        let reader = self.store.read()?.frozen()?;
        let all = with_orders(reader.failures(0, usize::MAX)?, &reader.roots()?, &self.config.ingest)?;
        Ok(all.into_iter().map(|(order, placed)| (order, placed.to_api())).collect())
    }

    /// Those that a person may mean by an order or a part of a path.
    pub fn failed_files_named(&self, name: &str) -> Result<Vec<api::FileProblem>> {
        let (path, wanted, all) = (TypedPath::new(name), bare(name), self.failed_files()?.into_iter());
        let named = all
            .filter(|(order, file)| (!order.is_empty() && bare(order) == wanted) || path.names(&file.root, &file.path));
        Ok(named.map(|(_, file)| file).collect())
    }

    pub fn update_document(
        &self,
        request: api::UpdateDocumentRequest,
        task: &Task,
    ) -> Result<api::UpdateDocumentResponse> {
        let metadata = request.metadata.unwrap_or_default();
        validate_metadata(&metadata)?;
        let fields = Field::masked(&request.update_mask.unwrap_or_default().paths, &metadata)?;
        let id = DocumentId::parse(&request.id).ok_or_else(|| not_found("id", &request.id))?;
        self.store.change(task, |changes| {
            let old = changes.records(Target::Id(id))?.pop().ok_or_else(|| not_found("id", &request.id))?;
            let mut new = restate_metadata(&old, &metadata, &fields);
            let facts = changes.order(&new.metadata.order_id)?;
            apply_facts(&mut new, facts.as_ref());
            changes.save(Some(&old), new)?;
            Ok(api::UpdateDocumentResponse { document: Some(changes.document(id)?) })
        })
    }
}
