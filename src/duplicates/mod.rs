//! The duplicates module.
