//! The text module.
