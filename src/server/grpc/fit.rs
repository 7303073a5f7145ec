//! Keeps answers within the largest message that the caller accepts.

use prost::Message;

use super::gate::MAX_RESPONSE_HEADER;
use crate::api;
use crate::check;
use crate::error::{Error, Reason, Result};
use crate::model::edit::{FRAMING, keep_within};

/// Asks for ever smaller pages until one fits. `entries` counts a page's entries.
pub(super) fn page<A: Message>(
    max_bytes: usize,
    mut page_size: u32,
    list: impl Fn(u32) -> Result<A>,
    entries: impl Fn(&A) -> usize,
) -> Result<A> {
    loop {
        let page = list(page_size)?;
        let smaller = (entries(&page) / 2) as u32;
        if page.encoded_len() <= max_bytes || smaller == 0 || page_size == smaller {
            return Ok(page);
        }
        page_size = smaller;
    }
}

/// Small results stay whole, and the large ones share the rest evenly.
pub(super) fn batch(batch: &mut api::CheckBatchResponse, max_bytes: usize) {
    let mut results: Vec<_> = batch.results.iter_mut().collect();
    results.sort_by_cached_key(|result| result.encoded_len());
    let (count, mut room) = (results.len(), max_bytes);
    for (place, result) in results.into_iter().enumerate() {
        check::fit(result, (room / (count - place)).saturating_sub(FRAMING));
        room = room.saturating_sub(result.encoded_len() + FRAMING);
    }
}

pub(super) fn job(response: &mut api::GetJobResponse, max_bytes: usize) {
    keep_within(&mut response.earlier_reviews, max_bytes / 8, Message::encoded_len);
    keep_within(&mut response.rounds, max_bytes / 8, Message::encoded_len);
    keep_within(&mut response.follow_ups, max_bytes / 4, Message::encoded_len);
    keep_within(&mut response.new_passages, max_bytes / 8, Message::encoded_len);
    if let Some(mut result) = response.result.take() {
        check::fit(&mut result, max_bytes.saturating_sub(response.encoded_len() + 2 * FRAMING));
        response.result = Some(result);
    }
}

/// The documents are stored by now, so the last members lose their details and the call still succeeds.
pub(super) fn members(mut response: api::AddDocumentResponse, max_bytes: usize) -> api::AddDocumentResponse {
    let mut excess = (response.encoded_len() + FRAMING * (1 + response.members.len())).saturating_sub(max_bytes);
    for member in response.members.iter_mut().rev() {
        if let Some(document) = member.document.take_if(|_| excess > 0) {
            excess = excess.saturating_sub(document.encoded_len());
        }
    }
    let all = response.members.len();
    keep_within(&mut response.members, max_bytes.saturating_sub(FRAMING), Message::encoded_len);
    api::AddDocumentResponse { omitted_members: (all - response.members.len()) as u32, ..response }
}

/// Part of a text would pass for the whole, so this refuses, and says what the client's own refusal would not.
pub(super) fn document(response: api::GetDocumentResponse, max_bytes: usize) -> Result<api::GetDocumentResponse> {
    let bytes = response.encoded_len();
    if bytes <= max_bytes {
        return Ok(response);
    }
    let message = format!(
        "the document with its text takes {bytes} bytes, and this caller accepts {max_bytes}; raise the client's \
         limit and state it in the header {MAX_RESPONSE_HEADER}, or leave include_text out"
    );
    Err(Error::new(Reason::TooLarge, message))
}

/// For a page that is too large with a single cluster.
pub(super) fn cluster(page: &mut api::ListDuplicatesResponse, max_bytes: usize) {
    let mut excess = page.encoded_len().saturating_sub(max_bytes);
    let Some(cluster) = page.clusters.last_mut().filter(|_| excess > 0) else { return };
    excess += FRAMING;
    while excess > 0
        && let Some(newest) = cluster.documents.pop()
    {
        excess = excess.saturating_sub(newest.encoded_len());
        cluster.omitted_documents += 1;
    }
}
