//! The console module.
