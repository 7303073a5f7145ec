//! The word tables of Italian, Portuguese and Russian. A registry takes at most 10 MB a crate, so the tables lie in two.

pub static LANGUAGES: &[u8] = include_bytes!("languages.bin");
