//! Web pages as documents and as sources.
