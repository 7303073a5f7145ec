//! The readers of word processors' and presentation programs' files.
//!
//! Each gives the body with its text boxes, then the notes, then the page headers and footers.
//! Comments and tracked deletions are not text.

pub mod doc;
pub mod docx;
pub mod odt;
mod package;
pub mod pptx;
pub mod rtf;
mod xml;
