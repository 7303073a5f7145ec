//! `library.json`: what a finished library is, and how to tell that its files are whole.
//!
//! Reading all of a library takes minutes. So its files get one modification time when it is finished, and only a file
//! with another time is read: one that was written to since, or copied without its time.

use std::fs::{self, File};
use std::io::{self, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;
use xxhash_rust::xxh3::Xxh3;

use crate::api;
use crate::model::{Task, time};

const FILE: &str = "library.json";
/// Of this file and the texts. The index has a version of its own, and can be made again from them.
const FORMAT: u32 = 1;
pub const INDEX: &str = "index";

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Manifest {
    pub format: u32,
    pub title: String,
    /// Unix seconds, as is `sealed`.
    pub date: i64,
    pub texts: u64,
    pub words: u64,
    pub text_bytes: u64,
    pub bad_records: u64,
    pub schema_version: u32,
    pub sealed: u64,
    pub files: Vec<Listed>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Listed {
    pub path: String,
    pub bytes: u64,
    xxh3: String,
}

impl Manifest {
    pub fn read(folder: &Path) -> io::Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        let in_file = |cause: io::Error| io::Error::other(format!("{FILE}: {cause}"));
        let json = fs::read(folder.join(FILE)).map_err(in_file)?;
        if serde_json::from_slice(&json).is_ok_and(|Versioned { format }| format > FORMAT) {
            return Err(io::Error::other("a newer corpusd built it, so upgrade this one"));
        }
        serde_json::from_slice(&json).map_err(|cause| in_file(cause.into()))
    }

    /// Lists the folder's files, and writes itself beside them.
    pub fn seal(mut self, folder: &Path, task: &Task) -> io::Result<Self> {
        // In the past, so that a change in this very second shows; and even, since FAT keeps no odd seconds.
        (self.format, self.sealed, self.files) =
            (FORMAT, (time::now_millis() as u64 / 1000).saturating_sub(60) & !1, Vec::new());
        for entry in WalkDir::new(folder).sort_by_file_name() {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy();
            if entry.file_type().is_file() && !name.starts_with('.') && name != FILE {
                let file = File::open(entry.path())?;
                let path = entry.path().strip_prefix(folder).unwrap_or(entry.path()).to_string_lossy().into_owned();
                self.files.push(Listed { path, bytes: file.metadata()?.len(), xxh3: digest(&file, task)? });
                self.stamp(&file)?;
            }
        }
        let mut file = File::create(folder.join(FILE))?;
        file.write_all(&serde_json::to_vec_pretty(&self)?)?;
        file.sync_all().and_then(|()| File::open(folder)?.sync_all()).map(|()| self)
    }

    fn stamp(&self, file: &File) -> io::Result<()> {
        file.set_modified(UNIX_EPOCH + Duration::from_secs(self.sealed.min(u32::MAX.into())))
    }

    /// The files that have to be read to know that they are whole. Fails for one that is plainly not.
    pub fn doubtful(&self, folder: &Path) -> io::Result<Vec<&Listed>> {
        let mut doubtful = Vec::new();
        for listed in &self.files {
            let found = folder.join(&listed.path).metadata().map_err(|cause| listed.wrong(cause))?;
            if found.len() != listed.bytes {
                return Err(listed.wrong(format_args!("it has {} of {} bytes", found.len(), listed.bytes)));
            }
            doubtful.extend((found.mtime() != self.sealed as i64).then_some(listed));
        }
        Ok(doubtful)
    }

    pub fn verify(&self, folder: &Path, listed: &Listed, task: &Task) -> io::Result<()> {
        let file = File::open(folder.join(&listed.path)).map_err(|cause| listed.wrong(cause))?;
        if digest(&file, task).map_err(|cause| listed.wrong(cause))? != listed.xxh3 {
            // Damage that came without a write has left the time as it was, and every process must notice it.
            let _ = file.metadata().and_then(|found| match found.mtime() == self.sealed as i64 {
                true => file.set_modified(UNIX_EPOCH),
                false => Ok(()),
            });
            return Err(listed.wrong("its checksum is wrong"));
        }
        // Where the file is another user's, the next process reads it again.
        let _ = self.stamp(&file);
        Ok(())
    }

    pub fn describe(&self, name: &str) -> api::Library {
        api::Library {
            name: name.to_owned(),
            title: self.title.clone(),
            date: Some(time::from_seconds(self.date)),
            texts: self.texts.try_into().unwrap_or(u32::MAX),
            words: self.words,
            text_bytes: self.text_bytes,
            disk_bytes: self.files.iter().fold(0, |sum, listed| listed.bytes.saturating_add(sum)),
            bad_records: self.bad_records.try_into().unwrap_or(u32::MAX),
            schema_version: self.schema_version,
            ..Default::default()
        }
    }
}

impl Listed {
    fn wrong(&self, cause: impl std::fmt::Display) -> io::Error {
        io::Error::other(format!("{}: {cause}", self.path))
    }
}

fn digest(file: &File, task: &Task) -> io::Result<String> {
    let (mut hash, mut reader) = (Xxh3::new(), BufReader::with_capacity(1 << 20, file));
    loop {
        task.proceed().map_err(io::Error::other)?;
        let bytes = io::BufRead::fill_buf(&mut reader)?;
        let read = bytes.len();
        if read == 0 {
            return Ok(format!("{:016x}", hash.digest()));
        }
        hash.update(bytes);
        io::BufRead::consume(&mut reader, read);
    }
}
