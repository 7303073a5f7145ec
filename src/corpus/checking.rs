//! Checks and searches against the corpus.

use super::Corpus;
use crate::api;
use crate::error::{Error, Reason, Result};
use crate::model::Task;

impl Corpus {
    pub fn check_stored(&self, _document_id: &str, _only_older: bool, _task: &Task) -> Result<api::Report> {
        Err(Error::new(Reason::Internal, "not built yet"))
    }
}
