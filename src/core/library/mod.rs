//! Libraries of public text, such as Wikipedia. Each is a folder that is built once, and then only read or replaced.

mod build;
mod folder;
mod manifest;
mod reading;
mod shelf;
mod texts;

pub use build::{Build, Event, Labels};
pub use folder::Folder;
pub use reading::Library;
pub use shelf::{Shelf, Shelved};
