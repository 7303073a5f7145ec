//! Walks zip, 7z, tar and gzip files, nested too, within the limits. Nothing is written to disk.

use std::cell::Cell;
use std::collections::HashSet;
use std::io::{self, Cursor, Read};

use flate2::bufread::MultiGzDecoder;
use zip::result::ZipError;
use zip::unstable::read::ZipIterable;

use super::sniff::{self, Kind, Packing};
use super::{Member, Outcome, dates, is_junk, refusal};
use crate::Limits;
use crate::error::{Error, Reason, Result};
use crate::model::Task;

/// Prose packs about 3 to 1 and Word's XML up to 50 to 1; a bomb packs 1,000 to 1.
const BOMB_RATIO: u64 = 200;
/// Up to this size any ratio is harmless.
const HARMLESS_BYTES: u64 = 32 << 20;
/// After this many members that are bombs, the rest of the archive is not worth opening.
const MOST_BOMBS: u32 = 8;
const TAR_HEADER_BYTES: u64 = 512;
/// The most that may stand between the contents of two members.
const TAR_NAME_BYTES: u64 = 1 << 20;

pub fn is_bomb(packed: u64, expanded: u64) -> bool {
    expanded > HARMLESS_BYTES && expanded / BOMB_RATIO > packed
}

pub fn zip_error(error: ZipError) -> Error {
    match error {
        ZipError::InvalidPassword | ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => refusal::locked(),
        ZipError::CompressionMethodNotSupported(_) => refusal::unusual_packing(),
        other => refusal::corrupt(other),
    }
}

/// Reads a member whose header promised `size` bytes, and never more than that.
pub fn read_exactly(member: impl Read, size: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size as usize).map_err(|_| io_error(io::ErrorKind::OutOfMemory.into()))?;
    member.take(size + 1).read_to_end(&mut bytes).map_err(io_error)?;
    if bytes.len() as u64 == size { Ok(bytes) } else { Err(refusal::corrupt("a member is not of its stated size")) }
}

fn io_error(error: io::Error) -> Error {
    if error.kind() == io::ErrorKind::OutOfMemory {
        return Error::new(Reason::TooLarge, "it does not fit in memory; split it");
    }
    error.downcast::<Error>().unwrap_or_else(|error| error.downcast().map_or_else(refusal::corrupt, zip_error))
}

/// Why a walk ends early.
enum Stop {
    /// This archive cannot be read further; the one around it can.
    Broken(Error),
    /// The outermost archive is over a limit.
    Limit(Error),
    Caller(Error),
}

/// Turns a 7z archive into a tar. The outer error is the task's, and the inner one the file's.
type Repack<'a> = &'a dyn Fn(&[u8]) -> Result<Result<Vec<u8>>>;

/// The work that a walk leaves to its caller.
pub struct Readers<'a> {
    /// Reads one member that is not an archive.
    pub member: &'a dyn Fn(Kind, &[u8]) -> Result<Outcome>,
    pub seven_zip: Repack<'a>,
}

struct Walk<'a> {
    limits: &'a Limits,
    task: &'a Task,
    read: Readers<'a>,
    each: &'a mut dyn FnMut(Member) -> Result<()>,
    packed: u64,
    expanded: u64,
    bombs: u32,
    /// How many of the paths are those of system files, which are passed over.
    junk: usize,
    paths: HashSet<String>,
}

/// Gives `each` an outcome for every member, and one with an empty path if the archive itself fails.
pub fn walk(
    (name, packing, bytes): (&str, Packing, &[u8]),
    limits: &Limits,
    task: &Task,
    read: Readers,
    each: &mut dyn FnMut(Member) -> Result<()>,
) -> Result<()> {
    let packed = bytes.len() as u64;
    let mut walk = Walk { limits, task, read, each, packed, expanded: 0, bombs: 0, junk: 0, paths: HashSet::new() };
    let error = match walk.archive(&Place { folder: "", name, depth: 1 }, packing, bytes) {
        Ok(()) if walk.paths.len() == walk.junk => {
            Error::new(Reason::Empty, "the archive is empty; pack the files again")
        }
        Ok(()) => return Ok(()),
        Err(Stop::Caller(error)) => return Err(error),
        Err(Stop::Broken(error) | Stop::Limit(error)) => error,
    };
    each(Member { path: String::new(), modified: None, outcome: Outcome::Failed(error) })
}

/// Where an archive lies.
struct Place<'a> {
    /// What the paths of its members start with.
    folder: &'a str,
    name: &'a str,
    depth: u32,
}

impl Walk<'_> {
    fn archive(&mut self, place: &Place, packing: Packing, bytes: &[u8]) -> Result<(), Stop> {
        if place.depth > self.limits.max_archive_depth {
            return Err(Stop::Broken(refusal::too_deep(self.limits.max_archive_depth)));
        }
        match packing {
            Packing::Zip => self.zip(place, bytes),
            Packing::Tar => self.tar(place, bytes),
            Packing::Gzip => self.gzip(place, bytes),
            Packing::SevenZip => {
                let tar = (self.read.seven_zip)(bytes).map_err(Stop::Caller)?.map_err(Stop::Broken)?;
                self.tar(place, tar.as_slice())
            }
        }
    }

    fn zip(&mut self, place: &Place, bytes: &[u8]) -> Result<(), Stop> {
        let broken = |error| Stop::Broken(zip_error(error));
        // `ZipArchive` would keep only the last of two members of one name.
        let mut zip = ZipIterable::try_new(Cursor::new(bytes), Default::default()).map_err(broken)?;
        let files = zip.files().map_err(broken)?.filter(|entry| !entry.as_ref().is_ok_and(|entry| entry.is_dir()));
        let most = self.limits.max_archive_members as usize;
        let files: Vec<_> = files.take(most.saturating_add(1)).collect::<Result<_, _>>().map_err(broken)?;
        // The directory states every size, so an archive over a limit is refused before any work is done.
        self.count(files.len())?;
        let sizes = files.iter().filter(|entry| self.admit(entry.compressed_size(), entry.size()).is_ok());
        self.spend(sizes.fold(0, |sum, entry| entry.size().saturating_add(sum)))?;
        for entry in files {
            self.bombs += u32::from(is_bomb(entry.compressed_size(), entry.size()));
            if self.bombs > MOST_BOMBS {
                return Err(Stop::Limit(refusal::bomb()));
            }
            let name = entry.name().unwrap_or_else(|_| String::from_utf8_lossy(entry.name_raw())).into_owned();
            let (size, modified) = (entry.size(), entry.last_modified().and_then(millis));
            let content = if entry.is_symlink() {
                Err(refusal::unsupported("a link"))
            } else if entry.encrypted() {
                Err(refusal::locked())
            } else {
                self.admit(entry.compressed_size(), entry.size()).and_then(|()| {
                    let mut reader = Cursor::new(bytes);
                    read_exactly(entry.with_reader(&mut reader, Default::default()).map_err(zip_error)?, size)
                })
            };
            self.member(place, &name, modified, content)?;
        }
        Ok(())
    }

    fn tar(&mut self, place: &Place, stream: impl Read) -> Result<(), Stop> {
        let broken = |error| Stop::Broken(io_error(error));
        let allowance = Cell::new(TAR_NAME_BYTES);
        for entry in tar::Archive::new(Rationed { stream, allowance: &allowance }).entries().map_err(broken)? {
            let entry = entry.map_err(broken)?;
            let (kind, size) = (entry.header().entry_type(), entry.size());
            self.spend(size.saturating_add(TAR_HEADER_BYTES + entry.path_bytes().len() as u64))?;
            allowance.set(size.saturating_add(TAR_NAME_BYTES));
            if kind.is_dir() || kind.is_pax_global_extensions() {
                continue;
            }
            let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            let modified = entry.header().mtime().ok().and_then(|time| i64::try_from(time).ok()?.checked_mul(1000));
            let content = if kind.is_file() || kind.is_contiguous() {
                self.admit(size, size).and_then(|()| read_exactly(entry, size))
            } else {
                Err(refusal::unsupported("a link or a special file"))
            };
            self.member(place, &name, modified, content)?;
        }
        Ok(())
    }

    fn gzip(&mut self, place: &Place, bytes: &[u8]) -> Result<(), Stop> {
        let broken = |error| Stop::Broken(io_error(error));
        let mut stream = Inflating { decoder: MultiGzDecoder::new(bytes), packed: bytes.len(), expanded: 0 };
        let mut content = Vec::new();
        stream.by_ref().take(TAR_HEADER_BYTES).read_to_end(&mut content).map_err(broken)?;
        if sniff::is_tar(&content) {
            return self.tar(place, content.as_slice().chain(stream));
        }
        stream.take(self.limits.max_file_bytes).read_to_end(&mut content).map_err(broken)?;
        let size = content.len() as u64;
        self.spend(size)?;
        let name = place.name.rsplit('/').next().unwrap_or_default();
        self.member(place, name.strip_suffix(".gz").unwrap_or(name), None, self.admit(size, size).map(|()| content))
    }

    fn member(&mut self, at: &Place, name: &str, modified: Option<i64>, content: Result<Vec<u8>>) -> Result<(), Stop> {
        self.task.proceed().map_err(Stop::Caller)?;
        self.count(1)?;
        let path = self.new_path(at.folder, name);
        if name.split(['/', '\\']).any(is_junk) {
            self.junk += 1;
            return Ok(());
        }
        let outcome = match content.and_then(|bytes| Ok((sniff::kind(name, &bytes)?, bytes))) {
            Ok((Kind::Archive(packing), bytes)) => {
                let inner = Place { folder: &format!("{path}/"), name, depth: at.depth + 1 };
                match self.archive(&inner, packing, &bytes) {
                    Err(Stop::Broken(error)) => Outcome::Failed(error),
                    other => return other,
                }
            }
            Ok((kind, bytes)) => (self.read.member)(kind, &bytes).map_err(Stop::Caller)?,
            Err(error) => Outcome::refused(error),
        };
        (self.each)(Member { path, modified, outcome }).map_err(Stop::Caller)
    }

    /// A relative path that no other member has: an archive may hold one name twice, or "../" in a name.
    fn new_path(&mut self, folder: &str, name: &str) -> String {
        let parts: Vec<_> = name.split(['/', '\\']).filter(|part| !matches!(*part, "" | "." | "..")).collect();
        let mut path = format!("{folder}{}", if parts.is_empty() { "unnamed".to_owned() } else { parts.join("/") });
        while !self.paths.insert(path.clone()) {
            path = format!("{path} ({})", self.paths.len() + 1);
        }
        path
    }

    fn admit(&self, packed: u64, size: u64) -> Result<()> {
        if is_bomb(packed, size) {
            return Err(refusal::bomb());
        }
        if size > self.limits.max_file_bytes {
            return Err(refusal::too_large("its size is", self.limits.max_file_bytes, "max_file_bytes"));
        }
        Ok(())
    }

    fn count(&self, more: usize) -> Result<(), Stop> {
        let most = self.limits.max_archive_members;
        if self.paths.len() + more > most as usize {
            return Err(Stop::Limit(refusal::too_many_members(most)));
        }
        Ok(())
    }

    fn spend(&mut self, bytes: u64) -> Result<(), Stop> {
        self.expanded = self.expanded.saturating_add(bytes);
        let most = self.limits.max_expanded_bytes;
        if is_bomb(self.packed, self.expanded) {
            return Err(Stop::Limit(refusal::bomb()));
        }
        if self.expanded > most {
            return Err(Stop::Limit(refusal::too_large("unpacked, it is", most, "max_expanded_bytes")));
        }
        Ok(())
    }
}

fn millis(time: zip::DateTime) -> Option<i64> {
    Some(dates::from_parts(time.year(), [time.month(), time.day(), time.hour(), time.minute(), time.second()])? * 1000)
}

/// The tar reader holds a member's name and attributes in memory however long they are, so its input is rationed.
struct Rationed<'a, R> {
    stream: R,
    allowance: &'a Cell<u64>,
}

impl<R: Read> Read for Rationed<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.stream.read(buffer)?;
        let left =
            self.allowance.get().checked_sub(count as u64).ok_or_else(|| io::Error::other("a header is too long"))?;
        self.allowance.set(left);
        Ok(count)
    }
}

/// A gzip stream states no size in advance, so it is watched as it expands.
struct Inflating<'a> {
    decoder: MultiGzDecoder<&'a [u8]>,
    packed: usize,
    expanded: u64,
}

impl Read for Inflating<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if is_bomb((self.packed - self.decoder.get_ref().len()) as u64, self.expanded) {
            return Err(io::Error::other(refusal::bomb()));
        }
        let step = buffer.len().min(1 << 20);
        let count = self.decoder.read(&mut buffer[..step])?;
        self.expanded += count as u64;
        Ok(count)
    }
}
