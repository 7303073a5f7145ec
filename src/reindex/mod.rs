//! The reindex module.
