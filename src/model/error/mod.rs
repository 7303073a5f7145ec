//! The one error type, and the table of its stable reason codes.

pub mod status;

use std::{fmt, io, path::Path};

use serde::{Deserialize, Serialize};

use crate::api;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Who can mend an error. It decides the gRPC code, the exit status and whether a retry can help.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// One input cannot be read or judged; the others go on.
    Input,
    Request,
    NotFound,
    Precondition,
    Unimplemented,
    Unauthenticated,
    Denied,
    Exhausted,
    Unavailable,
    Cancelled,
    Deadline,
    Internal,
}

macro_rules! reasons {
    ($($name:ident $code:literal $class:ident,)*) => {
        /// The cause of an error. Callers rely on its code, so a code is never renamed.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        pub enum Reason { $($name,)* }

        impl Reason {
            pub fn code(self) -> &'static str {
                match self { $(Self::$name => $code,)* }
            }

            pub fn class(self) -> Class {
                match self { $(Self::$name => Class::$class,)* }
            }

            pub fn from_code(code: &str) -> Option<Self> {
                match code { $($code => Some(Self::$name),)* _ => None }
            }
        }
    };
}

reasons! {
    Empty "EMPTY" Input,
    UnsupportedFormat "UNSUPPORTED_FORMAT" Input,
    Corrupt "CORRUPT_FILE" Input,
    PasswordProtected "PASSWORD_PROTECTED" Input,
    NoText "NO_TEXT" Input,
    TooLarge "TOO_LARGE" Input,
    TooShort "TOO_SHORT" Input,
    ReaderFailed "READER_FAILED" Input,
    ToolMissing "TOOL_MISSING" Input,
    FileUnreadable "FILE_UNREADABLE" Input,
    FetchFailed "FETCH_FAILED" Input,
    FetchRefused "FETCH_REFUSED" Input,
    Deleted "DELETED" Input,
    InvalidArgument "INVALID_ARGUMENT" Request,
    InvalidManifest "INVALID_MANIFEST" Request,
    InvalidConfig "INVALID_CONFIG" Request,
    NotFound "NOT_FOUND" NotFound,
    NoCorpus "NO_CORPUS" Precondition,
    NewerData "NEWER_DATA" Precondition,
    RootUnavailable "ROOT_UNAVAILABLE" Precondition,
    WrongState "WRONG_STATE" Precondition,
    WebDisabled "WEB_DISABLED" Precondition,
    Unauthenticated "UNAUTHENTICATED" Unauthenticated,
    PermissionDenied "PERMISSION_DENIED" Denied,
    Overloaded "OVERLOADED" Exhausted,
    DiskFull "DISK_FULL" Exhausted,
    IndexUnavailable "INDEX_UNAVAILABLE" Unavailable,
    DataLocked "DATA_LOCKED" Unavailable,
    DaemonUnavailable "DAEMON_UNAVAILABLE" Unavailable,
    StoreUnavailable "STORE_UNAVAILABLE" Unavailable,
    ProviderFailed "PROVIDER_FAILED" Unavailable,
    Cancelled "CANCELLED" Cancelled,
    DeadlineExceeded "DEADLINE_EXCEEDED" Deadline,
    Storage "STORAGE" Internal,
    Internal "INTERNAL" Internal,
    Unimplemented "UNIMPLEMENTED" Unimplemented,
}

/// A reason, and a message that names the thing, the cause and the next step.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Error {
    pub reason: Reason,
    pub message: String,
    /// The part of the message that only an operator can use: a command, a setting or a parser's own words.
    pub hint: String,
}

impl Error {
    pub fn new(reason: Reason, message: impl Into<String>) -> Self {
        Self { reason, message: message.into(), hint: String::new() }
    }

    /// Ends the message with words for the operator, which bring their own punctuation: ", or raise ...".
    pub fn hint(self, hint: impl Into<String>) -> Self {
        let hint = hint.into();
        Self { message: self.message + &hint, hint, reason: self.reason }
    }

    /// The message for a reviewer, who has no use for the hint.
    pub fn without_hint(&self) -> String {
        match self.message.rsplit_once(&self.hint) {
            Some((before, after)) => [before, after].concat(),
            None => self.message.clone(),
        }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(Reason::InvalidArgument, message)
    }

    /// Puts the name of the file or thing concerned in front of the message.
    pub fn about(self, subject: impl fmt::Display) -> Self {
        Self { message: format!("{subject}: {}", self.message), ..self }
    }

    /// A failure to read a user's file.
    pub fn unreadable(path: &Path, cause: &io::Error) -> Self {
        Self::new(Reason::FileUnreadable, format!("{cause}; check the path and its permissions")).about(path.display())
    }

    /// A failure to read or write corpusd's own files.
    pub fn storage(path: &Path, cause: &io::Error) -> Self {
        match cause.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded | io::ErrorKind::FileTooLarge => {
                Self::new(Reason::DiskFull, "the disk is full; free some space and try again")
            }
            io::ErrorKind::ReadOnlyFilesystem => Self::new(
                Reason::Storage,
                "the file system is read-only here; under systemd, add the folder to the unit's ReadWritePaths=",
            ),
            _ => Self::new(Reason::Storage, format!("{cause}; check the disk and the folder's permissions")),
        }
        .about(path.display())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<Error> for api::Failure {
    fn from(error: Error) -> Self {
        Self { reason: error.reason.code().to_owned(), message: error.message, operator_hint: error.hint }
    }
}

impl From<api::Failure> for Error {
    fn from(failure: api::Failure) -> Self {
        let reason = Reason::from_code(&failure.reason).unwrap_or(Reason::Internal);
        Self { reason, message: failure.message, hint: failure.operator_hint }
    }
}
