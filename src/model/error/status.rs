//! Errors as gRPC statuses, and back.

use std::collections::HashMap;

use tonic::metadata::{MetadataMap, MetadataValue};
use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use super::{Class, Error, Reason};

/// Repeats the reason for clients that cannot decode an ErrorInfo.
pub const REASON_TRAILER: &str = "corpusd-reason";
/// Marks an ErrorInfo as ours.
pub const DOMAIN: &str = "corpusd";
/// The message travels twice, escaped, and stock clients drop trailers over 8 KiB.
const LONGEST_MESSAGE: usize = 1200;

impl From<Error> for Status {
    fn from(Error { reason, message, .. }: Error) -> Self {
        let code = match reason.class() {
            Class::Input | Class::Request => Code::InvalidArgument,
            Class::NotFound => Code::NotFound,
            Class::Precondition => Code::FailedPrecondition,
            Class::Unimplemented => Code::Unimplemented,
            Class::Unauthenticated => Code::Unauthenticated,
            Class::Denied => Code::PermissionDenied,
            Class::Exhausted => Code::ResourceExhausted,
            Class::Unavailable => Code::Unavailable,
            Class::Cancelled => Code::Cancelled,
            Class::Deadline => Code::DeadlineExceeded,
            Class::Internal => Code::Internal,
        };
        let mut trailers = MetadataMap::new();
        trailers.insert(REASON_TRAILER, MetadataValue::from_static(reason.code()));
        let details = ErrorDetails::with_error_info(reason.code(), DOMAIN, HashMap::new());
        Self::with_error_details_and_metadata(code, shorten(message), details, trailers)
    }
}

/// Cuts the middle, since a long name comes first and the cause last.
fn shorten(message: String) -> String {
    if message.len() <= LONGEST_MESSAGE {
        return message;
    }
    let head = message.floor_char_boundary(LONGEST_MESSAGE / 2);
    let tail = message.ceil_char_boundary(message.len() - LONGEST_MESSAGE / 2);
    format!("{} ... {}", &message[..head], &message[tail..])
}

impl From<Status> for Error {
    fn from(status: Status) -> Self {
        let message = status.message();
        match status.get_details_error_info() {
            Some(info) => Self::new(Reason::from_code(&info.reason).unwrap_or(Reason::Internal), message),
            None => Self::new(
                Reason::DaemonUnavailable,
                format!("the daemon did not answer ({message}); check that it runs, and whether it expects https://"),
            ),
        }
    }
}
