//! The core of corpusd: the archive, the check, and the work that happens by itself. It knows no protocol.
//!
//! Each module below uses only those above it.

use corpusd_api as api;
use corpusd_extract as extract;
use corpusd_matching as matching;
use corpusd_model::{self as model, error};

pub mod outbound;

pub mod config;

pub mod archive;

pub mod library;

pub mod check;

pub mod corpus;

pub mod background;
