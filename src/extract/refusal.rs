//! The wording of every refusal of a file: the cause, then the next step.

use std::fmt::Display;

use crate::error::{Error, Reason};

pub fn empty() -> Error {
    Error::new(Reason::Empty, "it is empty, with no text to read; check what was sent, and send it again")
}

pub fn no_text(cause: impl Display) -> Error {
    Error::new(Reason::NoText, format!("no text was found: {cause}"))
}

pub fn locked() -> Error {
    Error::new(Reason::PasswordProtected, "it is locked with a password; send a copy saved without one")
}

pub fn corrupt(cause: impl Display) -> Error {
    let hint = format!(" ({cause})");
    Error { reason: Reason::Corrupt, message: format!("it is damaged or cut off{hint}; save or send it again"), hint }
}

/// `what` is a noun with its article, such as "a link".
pub fn unsupported(what: &str) -> Error {
    let message = format!("it is {what}, which corpusd does not read; save any text in it as DOCX, PDF or plain text");
    Error::new(Reason::UnsupportedFormat, message)
}

pub fn not_sent() -> Error {
    Error::new(Reason::NoText, "the document only names that file; send all its files in one zip, or send the PDF")
}

pub fn binary() -> Error {
    unsupported("a binary file, or text in UTF-32 or in UTF-16 without a byte-order mark")
}

/// `what` is the start of a clause, such as "its text is".
pub fn too_large(what: &str, limit: u64, setting: &str) -> Error {
    let limit = if limit >= 1 << 20 { format!("{} MiB", limit >> 20) } else { format!("{limit} bytes") };
    Error::new(Reason::TooLarge, format!("{what} over the limit of {limit}; split it"))
        .hint(format!(", or raise limits.{setting}"))
}

pub fn too_many_members(most: u32) -> Error {
    Error::new(Reason::TooLarge, format!("it has over {most} members; unpack it"))
        .hint(", or raise limits.max_archive_members")
}

pub fn too_deep(most: u32) -> Error {
    let message = format!("archives are nested over {most} deep; unpack it");
    Error::new(Reason::TooLarge, message).hint(", or raise limits.max_archive_depth")
}

pub fn unusual_packing() -> Error {
    Error::new(Reason::Corrupt, "it is packed by an unusual method; pack it again as an ordinary zip")
}

pub fn shortcut() -> Error {
    let message = "it is a shortcut to a document, and holds none of its text; \
                   ask the writer to download the document as DOCX or PDF and send that";
    Error::new(Reason::UnsupportedFormat, message)
}

pub fn bomb() -> Error {
    let message = "it expands far more than documents do, as a zip bomb does; send the documents uncompressed";
    Error::new(Reason::TooLarge, message)
}

pub fn reader_failed(cause: impl Display) -> Error {
    Error::new(Reason::ReaderFailed, cause.to_string())
}
