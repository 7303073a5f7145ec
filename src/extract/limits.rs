//! The `[limits]` settings: how much reading one file may cost.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Reason, Result};
use crate::ocr;

const MIB: u64 = 1 << 20;
/// A reader's process needs most of this before it has read anything.
const LEAST_READ_MEMORY: u64 = 128 * MIB;
/// Each archive within an archive takes a little of the stack.
const DEEPEST_ARCHIVE: u32 = 32;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// The largest file, archive or archive member.
    pub max_file_bytes: u64,
    /// The most text that one document may hold, as UTF-8.
    pub max_text_bytes: u32,
    /// The most members in an archive, those of nested archives included.
    pub max_archive_members: u32,
    /// The most that an archive may expand to, nested archives included.
    pub max_expanded_bytes: u64,
    /// How many archives may lie one inside another.
    pub max_archive_depth: u32,
    /// The time that a reader may spend on one document.
    pub read_seconds: u64,
    /// The memory that a reader's process may use.
    pub read_memory_bytes: u64,
    /// The time that OCR may spend on one document; 0 turns OCR off.
    pub ocr_seconds: u64,
    /// Tesseract's names for the languages of scans, such as "eng+deu".
    pub ocr_languages: String,
}

impl Limits {
    pub fn validate(&self) -> Result<()> {
        let least = [
            ("max_file_bytes", self.max_file_bytes, 1),
            ("max_text_bytes", self.max_text_bytes.into(), 1),
            ("max_archive_members", self.max_archive_members.into(), 1),
            ("max_expanded_bytes", self.max_expanded_bytes, 1),
            ("max_archive_depth", self.max_archive_depth.into(), 1),
            ("read_seconds", self.read_seconds, 1),
            ("read_memory_bytes", self.read_memory_bytes, LEAST_READ_MEMORY),
        ];
        let is_name =
            |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_/".contains(c));
        let problem = match least.into_iter().find(|(_, value, least)| value < least) {
            Some((key, _, least)) => format!("limits.{key} must be at least {least}"),
            None if self.max_archive_depth > DEEPEST_ARCHIVE => {
                format!("limits.max_archive_depth must be at most {DEEPEST_ARCHIVE}")
            }
            None if self.ocr_languages.split('+').all(is_name) => match self.missing_language() {
                Some(name) => format!(
                    "limits.ocr_languages names \"{name}\", which Tesseract lacks; install it (tesseract-ocr-{name}), or take it out"
                ),
                None => return Ok(()),
            },
            None => "limits.ocr_languages must be Tesseract's names joined by \"+\", such as \"eng+deu\"".to_owned(),
        };
        Err(Error::new(Reason::InvalidConfig, problem))
    }

    /// Asking Tesseract takes longer than a check. Without the default language it fails, so that needs no asking.
    fn missing_language(&self) -> Option<&str> {
        let is_chosen = self.ocr_seconds > 0 && self.ocr_languages != Self::default().ocr_languages;
        is_chosen.then(|| ocr::missing_language(&self.ocr_languages)).flatten()
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_file_bytes: 512 * MIB,
            max_text_bytes: 32 << 20,
            max_archive_members: 100_000,
            max_expanded_bytes: 4096 * MIB,
            max_archive_depth: 4,
            read_seconds: 60,
            read_memory_bytes: 2048 * MIB,
            ocr_seconds: 600,
            ocr_languages: "eng".to_owned(),
        }
    }
}
