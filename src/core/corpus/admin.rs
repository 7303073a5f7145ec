//! An operator's calls on the index and the store: rebuild, roll back, verify and back up.

use std::path::{Path, PathBuf};

use super::Corpus;
use crate::api;
use crate::config::Config;
use crate::error::{Error, Result};
use crate::model::{Task, create_private, paging};

/// The default folder for backups, in the data folder.
pub(super) const BACKUPS: &str = "backups";

pub(super) fn backup_folder(data: &Path, config: &Config) -> PathBuf {
    config.schedule.backup_folder.clone().unwrap_or_else(|| data.join(BACKUPS))
}

impl Corpus {
    pub fn start_reindex(&self, _: api::StartReindexRequest, _: &Task) -> Result<api::StartReindexResponse> {
        Ok(api::StartReindexResponse { generation: self.indexer.reindex()? })
    }

    pub fn cancel_reindex(&self, _: api::CancelReindexRequest, _: &Task) -> Result<api::CancelReindexResponse> {
        Ok(api::CancelReindexResponse { cancelled: self.indexer.cancel_rebuild()? })
    }

    pub fn roll_back_index(&self, _: api::RollBackIndexRequest, _: &Task) -> Result<api::RollBackIndexResponse> {
        self.indexer.roll_back()?;
        Ok(api::RollBackIndexResponse { index: Some(self.indexer.status()?.0) })
    }

    pub fn verify(&self, _: api::VerifyRequest, task: &Task) -> Result<api::VerifyResponse> {
        let reader = self.store.read()?.frozen()?;
        let documents = reader.counters()?.documents;
        let in_store = reader.verify(task)?.into_iter();
        drop(reader);
        let mut problems: Vec<String> = in_store
            .map(|problem| format!("the store is damaged: {problem}; restore a backup with `corpusd restore`"))
            .collect();
        if problems.is_empty() {
            problems = self.indexer.verify()?;
        }
        problems.extend(self.shelf.verify(task)?);
        Ok(api::VerifyResponse { ok: problems.is_empty(), documents, problems })
    }

    pub fn acknowledge_loss(
        &self,
        _: api::AcknowledgeLossRequest,
        task: &Task,
    ) -> Result<api::AcknowledgeLossResponse> {
        Ok(api::AcknowledgeLossResponse {
            acknowledged: self.store.change(task, |changes| changes.acknowledge_loss())?,
        })
    }

    pub fn list_history(&self, request: api::ListHistoryRequest, _: &Task) -> Result<api::ListHistoryResponse> {
        let before = paging::start(&request.page_token, |token| token.parse().ok().map(Some))?.unwrap_or(i64::MAX);
        let size = paging::size(request.page_size);
        let mut entries = self.store.read()?.history(&request, before, size + 1)?;
        let next_page_token = paging::cut(&mut entries, size, |(number, _)| number.to_string());
        Ok(api::ListHistoryResponse { entries: entries.into_iter().map(|(_, entry)| entry).collect(), next_page_token })
    }

    /// The absolute path of the folder for backups, which is made if it is absent.
    pub fn backup_folder(&self) -> Result<PathBuf> {
        let folder = backup_folder(&self.data, &self.config);
        create_private(&folder)?;
        folder.canonicalize().map_err(|cause| Error::storage(&folder, &cause))
    }

    pub fn backup(&self, request: api::BackupRequest, task: &Task) -> Result<api::BackupResponse> {
        let mut path = PathBuf::from(request.path);
        if path.as_os_str().is_empty() {
            path = self.backup_folder()?;
        } else if !path.is_absolute() {
            return Err(
                Error::invalid("the daemon has a folder of its own, so give an absolute path").about(path.display())
            );
        }
        if path.is_dir() {
            path.push(jiff::Timestamp::now().strftime("corpusd-%Y%m%dT%H%M%S%.3fZ.sqlite").to_string());
        }
        let documents = self.store.backup(&path, task)?;
        path.parent().map_or(Ok(()), |folder| self.store.note_backup_folder(folder))?;
        self.copy_erasures()?;
        let bytes = path.metadata().map_err(|cause| Error::storage(&path, &cause))?.len();
        tracing::info!(path = %path.display(), documents, bytes, "backup written");
        Ok(api::BackupResponse { path: path.to_string_lossy().into_owned(), bytes, documents })
    }
}
