//! Runs readers in child processes, so that an abort or a hang fails one file.
//!
//! The parent sends two frames, a request and the file. The child answers with [`Reply`] frames.

mod pool;
mod worker;

use std::io::{self, Read, Write};
use std::path::PathBuf;

pub use pool::Pool;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
pub use worker::worker_main;

use super::document::Reading;
use crate::error::Result;

/// The first argument with which the binary runs as a reader's process.
pub const WORKER_COMMAND: &str = "__reader";

#[derive(Serialize, Deserialize)]
enum Reply {
    /// Outside programs work in this folder, which the parent removes if it has to kill the child.
    Scratch(PathBuf),
    /// From here on the time limit for OCR applies.
    OcrStarted,
    Done(Result<Reading>),
}

fn write_frame(pipe: &mut impl Write, bytes: &[u8]) -> io::Result<()> {
    pipe.write_all(&(bytes.len() as u64).to_le_bytes())?;
    pipe.write_all(bytes)
}

fn read_frame(pipe: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; 8];
    pipe.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(length as usize)?;
    if pipe.take(length).read_to_end(&mut bytes)? as u64 != length {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(bytes)
}

fn send(pipe: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    write_frame(pipe, &postcard::to_stdvec(message).map_err(io::Error::other)?)
}

fn receive<T: DeserializeOwned>(pipe: &mut impl Read) -> io::Result<T> {
    postcard::from_bytes(&read_frame(pipe)?).map_err(io::Error::other)
}
