//! The refusals that the gRPC transport makes by itself.

use tonic::{Code, Status};

use crate::error::status::REASON_TRAILER;
use crate::error::{Error, Reason};

pub fn no_such_method() -> Error {
    Error::new(Reason::Unimplemented, "this version of corpusd has no such method; /openapi.json lists those it has")
}

pub fn too_large(largest: u32) -> Error {
    Error::new(Reason::TooLarge, format!("the request is over {largest} bytes; send large files through UploadFile"))
}

/// tonic refuses a request that it cannot read before any handler sees it, and gives no reason.
pub fn lacks_reason(status: &Status) -> bool {
    status.code() != Code::Ok && !status.metadata().contains_key(REASON_TRAILER)
}

/// Gives one of tonic's own refusals its reason. `largest` is the limit on a request.
pub fn explain(status: &Status, largest: u32) -> Error {
    match status.code() {
        Code::OutOfRange | Code::ResourceExhausted => too_large(largest),
        Code::Unimplemented if status.message().is_empty() => no_such_method(),
        Code::Unimplemented => Error::new(Reason::Unimplemented, format!("{}; use gzip, or none", status.message())),
        Code::Cancelled => Error::new(Reason::Cancelled, "the request broke off"),
        _ => Error::invalid(format!("the request cannot be decoded: {}", status.message())),
    }
}
