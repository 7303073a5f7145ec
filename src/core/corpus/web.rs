//! Adds a web page as a document.

use super::Corpus;
use super::adding::Label;
use crate::api::add_document_request::Content;
use crate::api::{self, Role};
use crate::error::{Error, Result};
use crate::model::Task;

impl Corpus {
    /// Fetches a page and stores it, by default as attached material under its address.
    pub fn add_url(&self, request: api::AddDocumentRequest, task: &Task) -> Result<api::AddDocumentResponse> {
        let Some(Content::Url(address)) = &request.content else {
            return Err(Error::invalid("there is nothing to fetch; set url"));
        };
        let mut metadata = request.metadata.unwrap_or_default();
        if metadata.role() == Role::Unspecified {
            metadata.set_role(Role::Material);
        }
        let (url, page) = self.web.download(address, task)?;
        let extracted = self.extractor.read_page(url.as_str(), &page.content_type, &page.bytes, task)?;
        let key = &match request.key.as_str() {
            // Several orders can attach one page.
            "" if self.claim_key(url.as_str(), &metadata.order_id).is_err() => format!("{url} {}", metadata.order_id),
            "" => url.to_string(),
            key => key.to_owned(),
        };
        let label = Label { key, name: url.as_str(), url: url.as_str(), metadata, ..Label::default() };
        self.add(&label, extracted, Some(&page.bytes), task)
    }
}
