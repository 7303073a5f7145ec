//! The align module.
