//! Page sizes and tokens of the list calls.

use crate::error::{Error, Result};

const DEFAULT_SIZE: usize = 100;
pub const LARGEST_PAGE: u32 = 1000;
/// A page of large items ends early at this size, well inside what a stock client accepts.
pub const PAGE_BYTES: usize = 2 << 20;

pub fn size(asked: u32) -> usize {
    if asked == 0 { DEFAULT_SIZE } else { LARGEST_PAGE.min(asked) as usize }
}

/// Where a page starts. The empty token is the start of the list.
pub fn start<T: Default>(token: &str, parse: impl FnOnce(&str) -> Option<T>) -> Result<T> {
    if token.is_empty() {
        return Ok(T::default());
    }
    parse(token)
        .ok_or_else(|| Error::invalid("the token is not one that this call gave; leave it empty to start again"))
}

/// Cuts one more item than a page holds down to the page, and gives the token for the rest.
pub fn cut<T>(items: &mut Vec<T>, size: usize, token: impl FnOnce(&T) -> String) -> String {
    if items.len() <= size {
        return String::new();
    }
    items.truncate(size);
    items.last().map(token).unwrap_or_default()
}
