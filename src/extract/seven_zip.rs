//! Repacks a 7z archive as a tar. Its decoders take whatever memory the file asks for, so this runs in a child.

use std::io::{Cursor, Read};

use sevenz_rust2::{ArchiveEntry, ArchiveReader, Password};

use super::archive::{is_bomb, read_exactly};
use super::refusal;
use crate::Limits;
use crate::error::{Error, Reason, Result};

/// 7z counts time in tenths of a microsecond from 1601.
const TICKS_A_SECOND: u64 = 10_000_000;
const SECONDS_BEFORE_1970: u64 = 11_644_473_600;

pub fn to_tar(bytes: &[u8], limits: &Limits) -> Result<Vec<u8>> {
    let memory_kb = usize::try_from(limits.read_memory_bytes >> 10).unwrap_or(usize::MAX);
    let mut reader =
        ArchiveReader::new_with_memory_limit(Cursor::new(bytes), Password::empty(), memory_kb).map_err(refuse)?;
    reader.set_thread_count(1);
    let files = &reader.archive().files;
    let size = files.iter().fold(0, |sum, file| file.size.saturating_add(sum));
    if (0..files.len()).any(|file| reader.archive().is_file_encrypted(file)) {
        return Err(refusal::locked());
    }
    if files.iter().filter(|file| !file.is_directory).count() > limits.max_archive_members as usize {
        return Err(refusal::too_many_members(limits.max_archive_members));
    }
    if is_bomb(bytes.len() as u64, size) {
        return Err(refusal::bomb());
    }
    // The tar is held whole, as a file would be.
    for (most, setting) in
        [(limits.max_expanded_bytes, "max_expanded_bytes"), (limits.max_file_bytes, "max_file_bytes")]
    {
        if size > most {
            return Err(refusal::too_large("unpacked, it is", most, setting));
        }
    }
    let (mut tar, mut outcome) = (tar::Builder::new(Vec::new()), Ok(()));
    let each = |entry: &ArchiveEntry, content: &mut dyn Read| {
        if outcome.is_ok() && !entry.is_directory && !entry.is_anti_item {
            outcome = append(&mut tar, entry, content);
        }
        Ok(outcome.is_ok())
    };
    let walked = reader.for_each_entries(each);
    outcome.and(walked.map_err(refuse))?;
    tar.into_inner().map_err(refusal::corrupt)
}

fn append(tar: &mut tar::Builder<Vec<u8>>, entry: &ArchiveEntry, content: &mut dyn Read) -> Result<()> {
    let parts: Vec<_> = entry.name.split(['/', '\\', '\0']).filter(|part| !matches!(*part, "" | "." | "..")).collect();
    let path = if parts.is_empty() { "unnamed".to_owned() } else { parts.join("/") };
    let mut header = tar::Header::new_gnu();
    header.set_size(entry.size);
    header.set_mtime((u64::from(entry.last_modified_date) / TICKS_A_SECOND).saturating_sub(SECONDS_BEFORE_1970));
    tar.append_data(&mut header, path, read_exactly(content, entry.size)?.as_slice()).map_err(refusal::corrupt)
}

fn refuse(error: sevenz_rust2::Error) -> Error {
    use sevenz_rust2::Error::*;
    match error {
        PasswordRequired | MaybeBadPassword(_) => refusal::locked(),
        UnsupportedCompressionMethod(method) if method.contains("AES") => refusal::locked(),
        UnsupportedCompressionMethod(_) => refusal::unusual_packing(),
        MaxMemLimited { .. } => Error::new(Reason::TooLarge, "unpacking it needs too much memory; send a zip")
            .hint(", or raise limits.read_memory_bytes"),
        _ => refusal::corrupt("the archive does not unpack"),
    }
}
