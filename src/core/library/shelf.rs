//! The libraries of a data folder, as they are at this moment.
//!
//! Nothing tells a process that a library was built, copied in or damaged. Each check looks at the files' sizes and
//! times, and a library is opened again when those have changed.

use std::collections::{BTreeMap, HashMap};
use std::hash::{Hash, Hasher};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use walkdir::WalkDir;
use xxhash_rust::xxh3::Xxh3;

use super::manifest::Manifest;
use super::{Folder, Library};
use crate::api::{self, LibraryState};
use crate::error::Result;
use crate::model::Task;

/// A daemon's check reads this much to verify a copy, and leaves more to the background.
const VERIFIED_IN_A_CHECK: u64 = 256 << 20;

/// A library, and what state it is in. One with an old index can still be searched.
#[derive(Clone)]
pub struct Shelved {
    pub about: api::Library,
    pub library: Option<Arc<Library>>,
}

pub struct Shelf {
    data: PathBuf,
    /// The index schema that a library should have.
    schema_version: u32,
    /// By name, each with the stamp that its files had when it was opened.
    opened: Mutex<HashMap<String, (u64, Shelved)>>,
    /// Some thread calls `settle` from time to time.
    is_tended: AtomicBool,
}

impl Shelf {
    pub fn new(data: &Path, schema_version: u32) -> Self {
        Self { data: data.to_owned(), schema_version, opened: Mutex::default(), is_tended: AtomicBool::new(false) }
    }

    /// The libraries that are here and those that should be, by name.
    pub fn libraries(&self, expected: &[String]) -> Result<Vec<Shelved>> {
        let missing = |name: &String| {
            let about = api::Library { name: name.clone(), title: name.clone(), ..Default::default() };
            let problem = format!(
                "this machine has no copy of it; copy its folder into libraries/, or run `corpusd library add {name} \
                 FILE` or `corpusd library remove {name}`"
            );
            (name.clone(), unusable(about, LibraryState::Missing, problem))
        };
        let mut all = BTreeMap::from_iter(expected.iter().map(missing));
        let folders = Folder::all(&self.data)?;
        self.opened.lock().retain(|name, _| folders.iter().any(|folder| folder.name == *name));
        all.extend(folders.into_iter().map(|folder| (folder.name.clone(), self.current(&folder))));
        Ok(all.into_values().collect())
    }

    fn current(&self, folder: &Folder) -> Shelved {
        let most = if self.is_tended.load(Ordering::Relaxed) { VERIFIED_IN_A_CHECK } else { u64::MAX };
        let (stamp, mut opened) = (stamp(folder), self.opened.lock());
        match opened.get(&folder.name) {
            Some((known, shelved)) if *known == stamp => shelved.clone(),
            _ => {
                let (stamp, shelved) = self.open(folder, most, &Task::default());
                opened.insert(folder.name.clone(), (stamp, shelved.clone()));
                shelved
            }
        }
    }

    /// Verifies the copies that are too large for a check to wait for.
    pub fn settle(&self, task: &Task) -> Result<Vec<Shelved>> {
        self.is_tended.store(true, Ordering::Relaxed);
        for folder in Folder::all(&self.data)? {
            if self.current(&folder).about.state() == LibraryState::Verifying {
                let opened = self.open(&folder, u64::MAX, task);
                task.proceed()?;
                self.opened.lock().insert(folder.name, opened);
            }
        }
        self.libraries(&[])
    }

    /// Reads every file of every library, and says what is wrong.
    pub fn verify(&self, task: &Task) -> Result<Vec<String>> {
        let mut problems = Vec::new();
        for folder in Folder::all(&self.data)? {
            let path = folder.path();
            let whole =
                |manifest: Manifest| manifest.files.iter().try_for_each(|file| manifest.verify(&path, file, task));
            let damage = Manifest::read(&path).and_then(whole).err();
            task.proceed()?;
            problems.extend(damage.map(|cause| format!("library {}: {}", folder.name, damaged(&folder, &cause))));
        }
        Ok(problems)
    }

    /// If the files changed meanwhile, a new library may have come in half-way, so it is opened once more.
    fn open(&self, folder: &Folder, most_verified: u64, task: &Task) -> (u64, Shelved) {
        let attempt = || (stamp(folder), self.attempt(folder, most_verified, task));
        Some(attempt()).filter(|(before, _)| *before == stamp(folder)).unwrap_or_else(attempt)
    }

    fn attempt(&self, folder: &Folder, most_verified: u64, task: &Task) -> Shelved {
        let (path, name) = (folder.path(), &folder.name);
        let manifest = Manifest::read(&path);
        let unknown = || api::Library { name: name.clone(), title: name.clone(), ..Default::default() };
        let about = manifest.as_ref().map_or_else(|_| unknown(), |manifest| manifest.describe(name));
        let opened = manifest.and_then(|manifest| {
            let doubtful = manifest.doubtful(&path)?;
            if doubtful.iter().map(|file| file.bytes).sum::<u64>() > most_verified {
                let problem = "it was copied or changed, and its files are being verified; try again in some minutes";
                return Ok(unusable(about.clone(), LibraryState::Verifying, problem.to_owned()));
            }
            doubtful.into_iter().try_for_each(|file| manifest.verify(&path, file, task))?;
            let library = Library::open(&path, name, &manifest).map(Arc::new);
            if manifest.schema_version >= self.schema_version {
                let about = api::Library { state: LibraryState::Ready.into(), ..about.clone() };
                return Ok(Shelved { about, library: Some(library?) });
            }
            let problem = format!(
                "its index has the old schema {}; a daemon rebuilds it by itself, as does `corpusd library rebuild {name}`",
                manifest.schema_version
            );
            Ok(Shelved { library: library.ok(), ..unusable(about.clone(), LibraryState::Outdated, problem) })
        });
        opened.unwrap_or_else(|cause| unusable(about, LibraryState::Damaged, damaged(folder, &cause)))
    }
}

fn damaged(folder: &Folder, cause: &io::Error) -> String {
    let name = &folder.name;
    format!(
        "it is damaged or only partly copied ({cause}); copy it again, or run `corpusd library rebuild {name}` if its \
         texts are whole, or else `corpusd library add {name} FILE`"
    )
}

fn unusable(about: api::Library, state: LibraryState, problem: String) -> Shelved {
    Shelved { about: api::Library { state: state.into(), problem, ..about }, library: None }
}

/// Changes whenever a file of the library does.
fn stamp(folder: &Folder) -> u64 {
    let mut hash = Xxh3::new();
    for entry in WalkDir::new(folder.path()).into_iter().flatten() {
        let facts = entry.metadata().ok().map(|file| (file.ino(), file.len(), file.ctime(), file.ctime_nsec()));
        (entry.file_name(), facts).hash(&mut hash);
    }
    hash.finish()
}
