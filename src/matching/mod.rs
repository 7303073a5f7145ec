//! Which words a text has, and which passages two texts share.

pub mod align;
pub mod text;
