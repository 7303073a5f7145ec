//! The calls that read files: ingest, rescan, retry, re-extract and prune.

use std::path::{Path, PathBuf};

use super::Corpus;
use crate::archive::ingest::{Ingester, Instructions, Manifest};
use crate::error::Result;
use crate::model::{Task, paging};
use crate::{api, extract};

impl Corpus {
    fn ingester<'a>(&'a self, task: &'a Task, progress: &'a (dyn Fn(api::Progress) + Sync)) -> Ingester<'a> {
        let Self { data, config, extractor, store, indexer, claims, .. } = self;
        Ingester { data, config, extractor, store, indexer, claims, task, progress }
    }

    pub fn ingest(
        &self,
        request: api::IngestRequest,
        task: &Task,
        emit: &(dyn Fn(api::IngestResponse) + Sync),
    ) -> Result<()> {
        let manifest = request.manifest.map(|file| Manifest::parse(&file.name.clone(), &self.uploads.bytes_of(file)?));
        let asked = Instructions {
            paths: request.paths.iter().map(|path| local_path(path)).collect(),
            flags: request.metadata.unwrap_or_default(),
            layout: Vec::from_iter(
                [request.layout].into_iter().chain(request.other_layouts).filter(|one| !one.is_empty()),
            )
            .join("\n"),
            dry_run: request.dry_run,
            manifest: manifest.transpose()?,
            restore_deleted: request.restore_deleted,
            change_orders: request.change_orders,
        };
        let progress = |progress| emit(api::IngestResponse { progress: Some(progress), summary: None });
        let summary = self.ingester(task, &progress).ingest(&asked)?;
        emit(api::IngestResponse { progress: None, summary: Some(summary) });
        Ok(())
    }

    /// Looks again at these absolute paths under a root, which is registered if it is new.
    pub fn scan_paths(&self, root: &Path, changed: &[PathBuf], task: &Task) -> Result<api::IngestSummary> {
        self.ingester(task, &drop).scan_paths(root, changed)
    }

    /// Looks again at every root.
    pub fn rescan(&self, task: &Task) -> Result<api::IngestSummary> {
        self.ingester(task, &drop).rescan()
    }

    pub fn list_failed_files(
        &self,
        request: api::ListFailedFilesRequest,
        _: &Task,
    ) -> Result<api::ListFailedFilesResponse> {
        let after = paging::start(&request.page_token, |token| token.parse().ok())?;
        let size = paging::size(request.page_size);
        let mut files = self.store.read()?.failures(after, size + 1)?;
        let next_page_token = paging::cut(&mut files, size, |last| last.number.to_string());
        Ok(api::ListFailedFilesResponse { files: files.iter().map(|file| file.to_api()).collect(), next_page_token })
    }

    pub fn retry_failed_files(
        &self,
        _: api::RetryFailedFilesRequest,
        task: &Task,
        emit: &(dyn Fn(api::RetryFailedFilesResponse) + Sync),
    ) -> Result<()> {
        let progress = |progress| emit(api::RetryFailedFilesResponse { progress: Some(progress), summary: None });
        let summary = self.ingester(task, &progress).retry()?;
        emit(api::RetryFailedFilesResponse { progress: None, summary: Some(summary) });
        Ok(())
    }

    pub fn reextract(
        &self,
        request: api::ReextractRequest,
        task: &Task,
        emit: &(dyn Fn(api::ReextractResponse) + Sync),
    ) -> Result<()> {
        let progress = |progress| emit(api::ReextractResponse { progress: Some(progress), summary: None });
        let summary =
            self.ingester(task, &progress).reextract(if request.all { u32::MAX } else { extract::VERSION })?;
        emit(api::ReextractResponse { progress: None, summary: Some(summary) });
        Ok(())
    }

    pub fn prune_missing(&self, request: api::PruneMissingRequest, task: &Task) -> Result<api::PruneMissingResponse> {
        let root = Some(Path::new(&request.root)).filter(|_| !request.root.is_empty());
        let deleted = self.ingester(task, &drop).prune(root)?;
        self.after_erasing()?;
        Ok(api::PruneMissingResponse { deleted })
    }
}

/// A path that is not UTF-8 cannot be a string of the API, so the command line sends it as a `file:` URL.
fn local_path(path: &str) -> PathBuf {
    let url = url::Url::parse(path).ok().filter(|url| url.scheme() == "file");
    url.and_then(|url| url.to_file_path().ok()).unwrap_or_else(|| path.into())
}
