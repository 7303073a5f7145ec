//! The word tables of German, Spanish and French. A registry takes at most 10 MB a crate, so the tables lie in two.

pub static LANGUAGES: &[u8] = include_bytes!("languages.bin");
