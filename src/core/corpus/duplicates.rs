//! Pages through the clusters of copies, which are found once for all pages.

use std::sync::Arc;

use prost::Message;

use super::Corpus;
use crate::api;
use crate::archive::duplicates::{self, Cluster};
use crate::check::age_of;
use crate::error::{Error, Result};
use crate::model::{Task, TextId, Weight, paging};

/// The clusters for a threshold, as of a change to the store.
pub(super) struct KnownClusters {
    threshold: f64,
    sequence: u64,
    clusters: Arc<Vec<Cluster>>,
}

impl Corpus {
    pub fn list_duplicates(
        &self,
        request: api::ListDuplicatesRequest,
        task: &Task,
    ) -> Result<api::ListDuplicatesResponse> {
        let threshold = if request.threshold == 0.0 { duplicates::NEAR_COPY } else { request.threshold };
        if !(0.5..=1.0).contains(&threshold) {
            return Err(Error::invalid(format!("the threshold must be from 0.5 to 1, not {threshold}")));
        }
        let from = TextId(paging::start(&request.page_token, |token| token.parse().ok())?);
        task.weigh(Weight::Corpus)?;
        let clusters = self.clusters(threshold, request.page_token.is_empty(), task)?;
        let reader = self.store.read()?.frozen()?;
        let (mut response, mut bytes) = (api::ListDuplicatesResponse::default(), 0);
        for cluster in clusters.iter().filter(|cluster| cluster.first() >= from) {
            task.proceed()?;
            if response.clusters.len() == paging::size(request.page_size) || bytes > paging::PAGE_BYTES {
                response.next_page_token = cluster.first().0.to_string();
                break;
            }
            let mut documents = Vec::new();
            for &text in &cluster.texts {
                documents.append(&mut reader.holders(text)?);
            }
            documents.sort_by(|a, b| age_of(a).cmp(&age_of(b)));
            if let [oldest, _, ..] = documents.as_slice() {
                let (id, exact) = (oldest.id.clone(), cluster.texts.len() == 1);
                let cluster = api::DuplicateCluster {
                    id,
                    documents,
                    exact,
                    similarity: cluster.similarity,
                    omitted_documents: 0,
                };
                bytes += cluster.encoded_len();
                response.clusters.push(cluster);
            }
        }
        Ok(response)
    }

    /// A later page goes on with the clusters of the first, even if documents have arrived since.
    fn clusters(&self, threshold: f64, first_page: bool, task: &Task) -> Result<Arc<Vec<Cluster>>> {
        let mut kept = self.clusters.lock();
        let sequence = self.store.read()?.counters()?.sequence;
        match kept.as_ref().filter(|kept| kept.threshold == threshold && (kept.sequence == sequence || !first_page)) {
            Some(kept) => Ok(Arc::clone(&kept.clusters)),
            None => {
                let clusters = Arc::new(duplicates::find(&self.store, threshold, task)?);
                *kept = Some(KnownClusters { threshold, sequence, clusters: Arc::clone(&clusters) });
                Ok(clusters)
            }
        }
    }
}
