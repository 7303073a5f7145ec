//! The pages, a section of the console to a file. Each calls what the matching RPC calls.

pub mod accepting;
pub mod archive;
pub mod check;
pub mod history;
pub mod index;
pub mod naming;
pub mod queue;
pub mod report;
pub mod reports;
mod rows;
mod selection;
pub mod sign_in;
pub mod week;
pub mod why;

use axum::response::Response;

use super::visit::Visit;
use crate::error::{Error, Reason, Result};

/// The rows of a list on one page.
const PAGE_SIZE: u32 = 50;

pub fn not_found(_: &mut Visit) -> Result<Response> {
    Err(Error::new(Reason::NotFound, "there is no page at this address; check the link"))
}
