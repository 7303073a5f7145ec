//! Brings files into the store: finds what changed under a root, reads it in parallel, and records the outcomes.

mod buried;
mod claims;
mod content;
mod dates;
mod erase;
mod export;
mod layout;
mod load;
mod manifest;
mod metadata;
mod plan;
mod preview;
mod queue;
mod record;
mod renaming;
mod revisit;
mod roles;
mod rules;
mod tally;
mod unread;
mod upgrade;
mod versions;
mod walk;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use claims::Claim;
pub use claims::Claims;
pub use content::{Content, Storable, distinct_name};
pub use erase::{Receipt, erase, erase_again};
use layout::Layouts;
pub use manifest::Manifest;
pub use metadata::{apply_facts, infer_role, note_late_text, restate_metadata, validate_metadata};
pub use roles::role_in_delivery;
use rules::Rules;
use tally::Tally;
pub use unread::with_orders;
pub use upgrade::upgrade;
pub use versions::keep_earlier_version;

use crate::api;
use crate::archive::reindex::Indexer;
use crate::archive::store::{Root, Store};
use crate::config::Config;
use crate::error::{Error, Reason, Result};
use crate::extract::Extractor;
use crate::model::{Task, time};

/// What an operator asked to ingest.
pub struct Instructions {
    pub paths: Vec<PathBuf>,
    pub flags: api::Metadata,
    /// One pattern a line.
    pub layout: String,
    pub manifest: Option<Manifest>,
    pub restore_deleted: bool,
    pub change_orders: bool,
    pub dry_run: bool,
}

/// One call's view of the corpus.
pub struct Ingester<'a> {
    pub data: &'a Path,
    pub config: &'a Config,
    pub extractor: &'a Extractor,
    pub store: &'a Store,
    pub indexer: &'a Indexer,
    pub claims: &'a Claims,
    pub task: &'a Task,
    pub progress: &'a (dyn Fn(api::Progress) + Sync),
}

/// A look at parts of one root.
struct Scan<'a> {
    root: Root,
    /// Files and folders below the root, none inside another. The empty path is the whole root.
    scopes: Vec<PathBuf>,
    rules: Rules<'a>,
    reread: Reread,
    restore_deleted: bool,
    /// Nothing may be stored.
    dry: bool,
}

/// Which files are read although they have not changed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reread {
    Nothing,
    /// Those whose failure an operator may have mended: a permission, a limit, a missing program.
    Mendable,
    Failed,
    Everything,
}

impl Scan<'_> {
    fn is_whole(&self) -> bool {
        self.scopes.iter().any(|scope| scope.as_os_str().is_empty())
    }

    fn absolute(&self, file: &Path) -> PathBuf {
        if file.as_os_str().is_empty() { self.root.path.clone() } else { self.root.path.join(file) }
    }

    /// A document's path: below the root, and through the archive that holds it.
    fn path_of(&self, file: &Path, member: &str) -> String {
        match (file.to_string_lossy().as_ref(), member) {
            ("", "") => self.root.path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            ("", path) | (path, "") => path.to_owned(),
            (file, member) => format!("{file}/{member}"),
        }
    }
}

impl<'a> Ingester<'a> {
    pub fn ingest(&self, asked: &'a Instructions) -> Result<api::IngestSummary> {
        if asked.paths.is_empty() && !asked.manifest.as_ref().is_some_and(|manifest| manifest.is_export) {
            return Err(Error::invalid("name at least one file, folder or archive"));
        }
        validate_metadata(&asked.flags)?;
        Layouts::parse(&asked.layout, &self.config.ingest)?;
        let mut tally = Tally::default();
        let mut paths = Vec::new();
        for path in &asked.paths {
            if !path.is_absolute() {
                return Err(Error::invalid("the daemon has a folder of its own, so give an absolute path")
                    .about(path.display()));
            }
            match self.resolve(path) {
                Ok(path) => paths.push(path),
                Err(error) => {
                    if !asked.dry_run {
                        self.note_if_root_is_gone(path)?;
                    }
                    tally.stray(&path.to_string_lossy(), true, error);
                }
            }
        }
        let _claim = self.claim(self.roots_over(&paths)?)?;
        let export = asked.manifest.as_ref().filter(|manifest| manifest.is_export);
        let mut scans = self.scans(asked, paths.clone(), true)?;
        for scan in scans.iter().filter(|_| !asked.change_orders) {
            match self.guard_orders(scan, !asked.layout.is_empty()) {
                Err(refusal) if asked.dry_run && refusal.reason == Reason::WrongState => {
                    tally.warnings.push(format!("an ingest would stop with: {refusal}"));
                }
                guarded => guarded?,
            }
        }
        if asked.dry_run {
            scans.iter().try_for_each(|scan| self.preview(scan, &mut tally))?;
        } else {
            asked.manifest.iter().try_for_each(|manifest| self.take_parents(manifest))?;
            export.map_or(Ok(()), |export| self.take_export(export, &mut tally))?;
            scans = self.scans(asked, paths, false)?;
            self.run(&mut scans, &mut tally)?;
        }
        export.map_or(Ok(()), |export| self.count_unjoined(export, &mut tally))?;
        if !asked.layout.is_empty() {
            tally.warn_of_misfits(&asked.layout.replace('\n', " or "));
        } else if let Some((order, layout)) = &tally.suggestion {
            tally.warnings.push(format!(
                "{order:?} was taken for an order id; if it is not one, ingest with --layout '{layout}'"
            ));
        }
        tally.warnings.extend(asked.manifest.iter().flat_map(Manifest::warnings));
        Ok(tally.summary())
    }

    /// A `dry` scan registers no root.
    fn scans(&self, asked: &'a Instructions, paths: Vec<PathBuf>, dry: bool) -> Result<Vec<Scan<'a>>> {
        let (manifest, mut scans) = (asked.manifest.as_ref(), Vec::new());
        for (mut root, scopes) in self.place(paths, dry)? {
            if !asked.layout.is_empty() {
                root.layout.clone_from(&asked.layout);
            }
            if scopes.iter().any(|scope| scope.as_os_str().is_empty()) {
                root.defaults = asked.flags.clone();
            }
            let mut scan = self.remembered(root, scopes, Reread::Mendable)?;
            let exported = scan.rules.exported || manifest.is_some_and(|manifest| manifest.is_export);
            scan.rules = Rules { flags: asked.flags.clone(), remembered: false, manifest, exported, ..scan.rules };
            scans.push(Scan { restore_deleted: asked.restore_deleted, dry, ..scan });
        }
        Ok(scans)
    }

    pub fn scan_paths(&self, root: &Path, changed: &[PathBuf]) -> Result<api::IngestSummary> {
        let real = match self.resolve(root) {
            Ok(real) => real,
            Err(error) => {
                self.note_if_root_is_gone(root)?;
                return Err(Error::new(Reason::RootUnavailable, error.message).about(root.display()));
            }
        };
        let _claim = self.claim(self.roots_over(std::slice::from_ref(&real))?)?;
        for (known, scopes) in self.place(vec![real.clone()], true)? {
            if known.documents == 0 || changed.iter().any(|path| path == root) {
                self.guard_orders(&self.remembered(known, scopes, Reread::Nothing)?, false)?;
            }
        }
        let mut scans = Vec::new();
        for (known, place) in self.place(vec![real.clone()], false)? {
            let below =
                changed.iter().filter_map(|path| path.strip_prefix(root).or_else(|_| path.strip_prefix(&real)).ok());
            let scopes = below.flat_map(|below| place.iter().map(move |place| place.iter().chain(below).collect()));
            scans.push(self.remembered(known, outermost(scopes.collect()), Reread::Nothing)?);
        }
        let mut tally = Tally::default();
        self.run(&mut scans, &mut tally)?;
        Ok(tally.summary())
    }

    /// A scan with the layout and flags that the root was last ingested with.
    fn remembered(&self, root: Root, scopes: Vec<PathBuf>, reread: Reread) -> Result<Scan<'a>> {
        let (settings, flags, exported) =
            (&self.config.ingest, root.defaults.clone(), self.store.read()?.has_orders()?);
        let layouts = Layouts::parse(&root.layout, settings)?;
        let rules = Rules { layouts, flags, remembered: true, manifest: None, settings, exported };
        Ok(Scan { root, scopes, rules, reread, restore_deleted: false, dry: false })
    }

    fn claim(&self, roots: Vec<PathBuf>) -> Result<Claim<'a>> {
        self.claims.take(roots, self.store, self.task)
    }

    fn run(&self, scans: &mut [Scan], tally: &mut Tally) -> Result<()> {
        let (mut items, erasures) = (Vec::new(), self.store.read()?.counters()?.erasures);
        for (number, scan) in scans.iter_mut().enumerate() {
            self.plan(number, scan, &mut items, tally)?;
        }
        // Before the long part, so that the layout is remembered even if that is interrupted.
        self.save_roots(scans)?;
        self.load(scans, items, erasures, tally)?;
        for scan in scans.iter_mut().filter(|scan| scan.is_whole() && !scan.root.unavailable) {
            scan.root.scanned = Some(time::now_millis());
            tally.missing += self.store.read()?.count_missing_in(scan.root.id)?;
        }
        self.save_roots(scans)
    }

    fn save_roots(&self, scans: &[Scan]) -> Result<()> {
        self.store.change(self.task, |changes| scans.iter().try_for_each(|scan| changes.save_root(&scan.root)))
    }

    /// One spelling for each place, so that a link or a ".." never makes a second root of the same files.
    fn resolve(&self, path: &Path) -> Result<PathBuf> {
        let real = path.canonicalize().map_err(|cause| walk::unreadable(&cause))?;
        if real.starts_with(self.data) {
            return Err(Error::new(
                Reason::FileUnreadable,
                "it lies in corpusd's data folder; keep documents elsewhere",
            ));
        }
        Ok(real)
    }

    fn note_if_root_is_gone(&self, path: &Path) -> Result<()> {
        let root = self.store.read()?.roots()?.into_iter().find(|root| root.path == path && !root.unavailable);
        root.map_or(Ok(()), |root| {
            self.store.change(self.task, |changes| changes.save_root(&Root { unavailable: true, ..root }))
        })
    }

    /// For each path the known root that holds it, or else the path itself.
    fn roots_over(&self, paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let known = self.known_roots()?;
        let over =
            |path: &PathBuf| path.ancestors().find(|above| known.contains_key(*above)).unwrap_or(path).to_owned();
        Ok(outermost(paths.iter().map(over).collect()))
    }

    fn known_roots(&self) -> Result<BTreeMap<PathBuf, Root>> {
        Ok(self.store.read()?.roots()?.into_iter().map(|root| (root.path.clone(), root)).collect())
    }

    /// Sorts paths into their roots. A path outside all known roots becomes one.
    fn place(&self, paths: Vec<PathBuf>, dry: bool) -> Result<Vec<(Root, Vec<PathBuf>)>> {
        let known = self.known_roots()?;
        let mut placed: BTreeMap<PathBuf, (Root, Vec<PathBuf>)> = BTreeMap::new();
        self.store.change(self.task, |changes| {
            for path in outermost(paths) {
                let root = match path.ancestors().find_map(|above| known.get(above)) {
                    Some(root) => root.clone(),
                    None if dry => Root::unregistered(&path),
                    None => changes.add_root(&path)?,
                };
                let scope = path.strip_prefix(&root.path).unwrap_or(&path).to_owned();
                placed.entry(root.path.clone()).or_insert((root, Vec::new())).1.push(scope);
            }
            Ok(())
        })?;
        Ok(placed.into_values().collect())
    }

    fn report(&self, stage: &str, done: usize, total: usize) {
        (self.progress)(api::Progress { stage: stage.to_owned(), done: done as u32, total: total as u32 });
    }
}

/// Sorted, and without the paths that lie inside others.
fn outermost(mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    paths.sort();
    paths.dedup_by(|inner, outer| inner.starts_with(outer));
    paths
}
