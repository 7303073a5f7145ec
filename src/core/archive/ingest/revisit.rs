//! Goes back to what was ingested before: rescan, retry, re-extract and prune.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{Content, Ingester, Reread, Tally, outermost};
use crate::api;
use crate::archive::reindex::Help;
use crate::archive::store::{DocumentId, Record, Root, StoreReader, Target};
use crate::error::{Class, Error, Reason, Result};
use crate::extract;
use crate::model::{Extracted, Format};

impl Ingester<'_> {
    pub fn rescan(&self) -> Result<api::IngestSummary> {
        self.revisit(Reread::Nothing, |_, _| Ok(vec![PathBuf::new()])).map(Tally::summary)
    }

    /// Looks at each failed file's whole folder, where it may have been saved again under another name.
    pub fn retry(&self) -> Result<api::IngestSummary> {
        let folder = |file: PathBuf| file.parent().unwrap_or(&file).to_owned();
        let folders =
            |reader: &StoreReader, root: &Root| Ok(reader.unread_files(root.id)?.into_iter().map(folder).collect());
        self.revisit(Reread::Failed, folders).map(Tally::summary)
    }

    /// Reads again what an extractor older than `version` read.
    pub fn reextract(&self, version: u32) -> Result<api::IngestSummary> {
        let mut tally = self.revisit(Reread::Everything, |reader, root| {
            // A newer reader may also know a type that the older one did not.
            Ok([reader.files_read_before(root.id, version)?, reader.unread_files(root.id)?].concat())
        })?;
        let uploads = self.store.read()?.uploads_read_before(version)?;
        let read = uploads.iter().enumerate().try_for_each(|(done, &id)| {
            self.report("reading uploads", done, uploads.len());
            self.reextract_upload(id, &mut tally)
        });
        read.and(self.indexer.publish(Help::default()))?;
        let missing = self.store.read()?.count_missing()?;
        if missing > 0 {
            tally.warnings.push(format!("documents whose files are missing keep their earlier text: {missing}"));
        }
        tally.missing = missing;
        Ok(tally.summary())
    }

    fn revisit(&self, reread: Reread, scopes: impl Fn(&StoreReader, &Root) -> Result<Vec<PathBuf>>) -> Result<Tally> {
        let roots = || self.store.read()?.roots();
        let claimed: BTreeSet<PathBuf> = roots()?.into_iter().map(|root| root.path).collect();
        let _claim = self.claim(claimed.iter().cloned().collect())?;
        let mut scans = Vec::new();
        for root in roots()?.into_iter().filter(|root| claimed.contains(&root.path)) {
            let scopes = outermost(scopes(&self.store.read()?, &root)?);
            if !scopes.is_empty() {
                scans.push(self.remembered(root, scopes, reread)?);
            }
        }
        let mut tally = Tally::default();
        scans.iter().try_for_each(|scan| self.guard_orders(scan, false))?;
        self.run(&mut scans, &mut tally)?;
        Ok(tally)
    }

    fn reextract_upload(&self, id: DocumentId, tally: &mut Tally) -> Result<()> {
        self.task.proceed()?;
        let Some(old) = self.store.read()?.records(Target::Id(id))?.pop() else { return Ok(()) };
        let content = match self.read_again(&old) {
            Ok(Some(extracted)) => Content::new(extracted)?,
            Ok(None) => {
                let error =
                    Error::new(Reason::NotFound, "its file was not kept, as it came in an archive; send that again");
                tally.stray(&old.path, false, error);
                return Ok(());
            }
            Err(error) if error.reason.class() == Class::Input => {
                tally.stray(&old.path, true, error);
                return Ok(());
            }
            Err(error) => return Err(error),
        };
        self.store.change(self.task, |changes| {
            // A caller may have replaced or deleted it meanwhile.
            if let Some(current) = changes.records(Target::Id(id))?.pop().filter(|current| current.text == old.text) {
                let new = content.storable.record(changes, Some(&current))?;
                tally.count(changes.save(Some(&current), new)?.1);
            }
            Ok(())
        })
    }

    fn read_again(&self, record: &Record) -> Result<Option<Extracted>> {
        let reader = self.store.read()?;
        match reader.original(record)? {
            Some(bytes) if record.url.is_empty() => self.extractor.read_one(&record.path, &bytes, self.task).map(Some),
            Some(bytes) => self.extractor.read_page(&record.url, "", &bytes, self.task).map(Some),
            None if record.format == Format::Text => {
                reader.text(record.text)?.map(|stored| extract::plain(stored.text, &self.config.limits)).transpose()
            }
            None => Ok(None),
        }
    }

    /// Deletes the documents whose files are missing, under one root or all.
    pub fn prune(&self, only: Option<&Path>) -> Result<u32> {
        let only = only.map(|path| path.canonicalize().unwrap_or_else(|_| path.to_owned()));
        let chosen = || -> Result<Vec<Root>> {
            let roots = self.store.read()?.roots()?.into_iter();
            Ok(roots.filter(|root| only.as_ref().is_none_or(|only| root.path == *only)).collect())
        };
        let _claim = self.claim(chosen()?.into_iter().map(|root| root.path).collect())?;
        let roots = chosen()?;
        if let Some(only) = only.as_ref().filter(|_| roots.is_empty()) {
            return Err(Error::new(Reason::NotFound, "it is not an ingested root; `corpusd status` lists them")
                .about(only.display()));
        }
        let mut scans = Vec::new();
        for root in roots.into_iter().filter(|root| root.documents > 0) {
            if self.is_gone(&root.path) {
                // A file that was ingested by itself and then thrown away must not block every later prune.
                let files = self.store.read()?.files(root.id, Path::new(""))?;
                if only.is_none() && files.iter().all(|file| file.path.as_os_str().is_empty()) {
                    continue;
                }
                let message = "the whole root is gone or empty, as after a lost mount, so nothing was pruned; mount it, \
                               name another root, or delete its documents by order";
                return Err(Error::new(Reason::RootUnavailable, message).about(root.path.display()));
            }
            scans.push(self.remembered(root, vec![PathBuf::new()], Reread::Nothing)?);
        }
        scans.iter().try_for_each(|scan| self.guard_orders(scan, false))?;
        // A file may have come back or moved since the last scan.
        self.run(&mut scans, &mut Tally::default())?;
        self.store.change(self.task, |changes| {
            let mut deleted = 0;
            for scan in scans.iter().filter(|scan| !scan.root.unavailable) {
                let missing = changes.with_versions(changes.records(Target::Missing(scan.root.id))?)?;
                changes.erase(&missing)?;
                missing.iter().filter_map(|record| record.file).try_for_each(|file| changes.reconsider_file(file))?;
                deleted += missing.len() as u32;
            }
            Ok(deleted)
        })
    }
}
