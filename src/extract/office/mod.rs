//! The readers of office programs' files, and of e-books, which are packed alike.
//!
//! Each gives the body with its text boxes, then the notes, then the page headers and footers.
//! Comments and tracked deletions are not text.

mod alternatives;
pub mod compound;
pub mod converted;
mod doc;
pub mod docx;
pub mod epub;
mod fields;
mod objects;
pub mod odt;
pub mod package;
mod ppt;
pub mod pptx;
pub mod rtf;
mod xls;
pub mod xlsx;
pub mod xml;

pub use converted::Import;
pub use objects::NAME as OBJECT_NAME;

/// Letters squeezed to this percentage of their width, or less, look like a speck.
const NARROWEST_PERCENT: f32 = 15.0;
