//! Every way in which a finished report is changed: cut to fit a message, copied for the writer, or erased.

mod erase;
mod fit;
pub mod redact;

pub use erase::{DETAILS_REMOVED, Erasure, NAME_REMOVED};
pub use fit::{FRAMING, MESSAGE_BYTES, fit, keep_within};
