//! The state of a corpus, from counters and small indexes alone.

use std::cmp::Reverse;

use walkdir::WalkDir;

use super::Corpus;
use crate::archive::reindex;
use crate::archive::store;
use crate::error::Result;
use crate::model::{Task, time};
use crate::{api, extract};

/// Every file that is ingested by itself is a root. Past this many, the largest are listed.
const LISTED_ROOTS: usize = 1000;
const WARNED_ROOTS: usize = 10;

impl Corpus {
    /// The daemon adds its schedules, its jobs and what it watches.
    pub fn get_status(&self, _: api::GetStatusRequest, _: &Task) -> Result<api::GetStatusResponse> {
        let nodes = self.store.nodes()?;
        let (index, mut warnings) = self.indexer.status()?;
        warnings.extend(self.store.warnings());
        let libraries = Vec::from_iter(self.libraries()?.into_iter().map(|shelved| shelved.about));
        let unready = libraries.iter().filter(|library| library.state() != api::LibraryState::Ready);
        warnings.extend(unready.map(|api::Library { name, problem, .. }| {
            format!("checks are incomplete without the library {name}: {problem}")
        }));
        let reader = self.store.read()?.frozen()?;
        let counters = reader.counters()?;
        let (failed_files, outdated_documents) =
            (reader.count_failures()?, reader.count_read_before(extract::VERSION)?);
        let mut roots = reader.roots()?;
        warnings.extend(roots.iter().filter(|root| root.unavailable).take(WARNED_ROOTS).map(|root| {
            format!(
                "{} is gone or empty, as after a lost mount; its documents are kept and still match",
                root.path.display()
            )
        }));
        warnings.extend(counters.loss.map(|noticed| {
            format!(
                "on {} the store was found to lack changes that it once had, as when an older copy is put back; restore a \
                 newer backup or send the latest documents again, and then run `corpusd acknowledge`",
                time::day(&time::from_millis(noticed))
            )
        }));
        if failed_files > 0 {
            warnings.push(format!(
                "files that could not be read match nothing: {failed_files}; `corpusd failed` lists them"
            ));
        }
        if outdated_documents > 0 {
            warnings
                .push(format!("documents that an older extractor read: {outdated_documents}; a daemon reads them again by itself, as does `corpusd reextract`"));
        }
        if roots.len() > LISTED_ROOTS {
            warnings.push(format!("only the largest {LISTED_ROOTS} of {} roots are listed", roots.len()));
            roots.sort_by_key(|root| Reverse(root.documents));
            roots.truncate(LISTED_ROOTS);
        }
        let roots = roots.into_iter().map(|root| api::RootStatus {
            path: root.path.to_string_lossy().into_owned(),
            documents: root.documents,
            unavailable: root.unavailable,
            watched: false,
            scan_time: root.scanned.map(time::from_millis),
        });
        Ok(api::GetStatusResponse {
            documents: counters.documents,
            texts: counters.texts,
            missing_documents: reader.count_missing()?,
            failed_files,
            outdated_documents,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            store_version: store::VERSION,
            extractor_version: extract::VERSION,
            index: Some(index),
            roots: roots.collect(),
            warnings,
            nodes,
            libraries,
            disk_bytes: self.disk_bytes(),
            ..Default::default()
        })
    }

    fn disk_bytes(&self) -> u64 {
        let parts = [store::FILE, &format!("{}-wal", store::FILE), reindex::FOLDER].map(|name| self.data.join(name));
        let entries = parts.iter().flat_map(WalkDir::new).flatten();
        entries.filter_map(|entry| entry.metadata().ok()).filter(|file| file.is_file()).map(|file| file.len()).sum()
    }
}
