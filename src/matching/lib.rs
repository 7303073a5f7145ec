//! Which words a text has, and which passages two texts share.

pub mod align;
pub mod exhibits;
mod settings;
pub mod text;

use corpusd_api as api;
use corpusd_model::{self as model, error};
pub use settings::MatchSettings;
