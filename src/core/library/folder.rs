//! Where a library lies, and how a new one takes its place.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, RenameFlags, renameat_with};

use super::manifest::Manifest;
use super::texts::Texts;
use crate::error::{Error, Reason, Result};
use crate::extract::published::Article;

const LIBRARIES: &str = "libraries";
const LONGEST_NAME: usize = 64;

/// The place of one library in a data folder, whether or not it is there.
#[derive(Clone)]
pub struct Folder {
    libraries: PathBuf,
    pub name: String,
}

impl Folder {
    pub fn new(data: &Path, name: &str) -> Result<Self> {
        let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        if !is_plain || !name.starts_with(char::is_alphanumeric) || name.len() > LONGEST_NAME {
            let rule =
                format!("a library's name has up to {LONGEST_NAME} letters, digits, - and _, as in wikipedia-en");
            return Err(Error::invalid(rule).about(name));
        }
        Ok(Self { libraries: data.join(LIBRARIES), name: name.to_owned() })
    }

    /// Whatever has a library's name. Work in progress has none.
    pub(super) fn all(data: &Path) -> Result<Vec<Self>> {
        let libraries = data.join(LIBRARIES);
        let names = fs::read_dir(&libraries).and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
        let names: Vec<_> = absent_as_default(names).map_err(|cause| Error::storage(&libraries, &cause))?;
        let folders = names.iter().filter_map(|name| Self::new(data, name.to_str()?).ok());
        Ok(folders.filter(|folder| !folder.path().is_file()).collect())
    }

    pub fn path(&self) -> PathBuf {
        self.libraries.join(&self.name)
    }

    /// Its texts in order, from the one with this number on.
    pub fn articles(&self, first: u64) -> Result<impl Iterator<Item = Result<Article>>> {
        let (texts, count) = (Texts::open(&self.path()).map_err(|cause| self.lost(&cause))?, self.manifest()?.texts);
        Ok((first..count).map(move |number| texts.article(number).map_err(|cause| self.lost(&cause))))
    }

    pub(super) fn manifest(&self) -> Result<Manifest> {
        Manifest::read(&self.path()).map_err(|cause| self.lost(&cause))
    }

    fn lost(&self, cause: &io::Error) -> Error {
        let error = if self.path().exists() {
            Error::new(
                Reason::Storage,
                format!("its texts cannot be read ({cause}); build it again with `corpusd library add`"),
            )
        } else {
            Error::new(Reason::NotFound, "there is no such library; `corpusd library list` names them")
        };
        error.about(self.path().display())
    }

    /// Where the next one is built.
    pub(super) fn unfinished(&self) -> PathBuf {
        self.libraries.join(format!(".{}.unfinished", self.name))
    }

    fn discarded(&self) -> PathBuf {
        self.libraries.join(format!(".{}.discarded", self.name))
    }

    /// Keeps two builds, or a build and a removal, apart.
    pub(super) fn lock(&self) -> Result<File> {
        let path = self.libraries.join(format!(".{}.lock", self.name));
        let file =
            fs::create_dir_all(&self.libraries).and_then(|()| File::options().create(true).append(true).open(&path));
        let file = file.map_err(|cause| Error::storage(&path, &cause))?;
        match file.try_lock() {
            Ok(()) => Ok(file),
            Err(TryLockError::WouldBlock) => {
                let message = "another corpusd is building this library; wait for that one, or stop it";
                Err(Error::new(Reason::DataLocked, message).about(&self.name))
            }
            Err(TryLockError::Error(cause)) => Err(Error::storage(&path, &cause)),
        }
    }

    /// Puts the new library in the old one's place. Checks that have the old one open go on reading it.
    pub(super) fn publish(&self) -> Result<()> {
        let (path, unfinished) = (self.path(), self.unfinished());
        let publish = || {
            // With no old one there is nothing to exchange, and some file systems cannot do it.
            if renameat_with(CWD, &unfinished, CWD, &path, RenameFlags::EXCHANGE).is_err() {
                self.discard(&path)?;
                fs::rename(&unfinished, &path)?;
            }
            File::open(&self.libraries)?.sync_all()?;
            self.discard(&unfinished)
        };
        publish().map(drop).map_err(|cause| Error::storage(&path, &cause))
    }

    /// Deletes the library and any unfinished build of it, and says whether there was either.
    pub fn remove(&self) -> Result<bool> {
        let _lock = self.lock()?;
        let remove = || Ok(self.discard(&self.path())? | self.discard(&self.unfinished())?);
        remove().map_err(|cause| Error::storage(&self.path(), &cause))
    }

    /// It is renamed first, so that no check meets half of it.
    fn discard(&self, path: &Path) -> io::Result<bool> {
        absent_as_default(fs::remove_dir_all(self.discarded()))?;
        let existed = absent_as_default(fs::rename(path, self.discarded()).map(|()| true))?;
        absent_as_default(fs::remove_dir_all(self.discarded())).map(|()| existed)
    }
}

pub(super) fn absent_as_default<T: Default>(outcome: io::Result<T>) -> io::Result<T> {
    outcome.or_else(|cause| if cause.kind() == io::ErrorKind::NotFound { Ok(T::default()) } else { Err(cause) })
}
