//! The libraries that checks consult. The store holds only their names, by which every node knows what it must have.

use super::Corpus;
use crate::api;
use crate::error::Result;
use crate::library::{Folder, Shelved};
use crate::model::Task;

impl Corpus {
    pub(super) fn libraries(&self) -> Result<Vec<Shelved>> {
        let expected = self.store.read()?.libraries()?;
        self.shelf.libraries(&expected)
    }

    pub fn expect_library(&self, request: api::ExpectLibraryRequest, _: &Task) -> Result<api::ExpectLibraryResponse> {
        let folder = Folder::new(&self.data, &request.name)?;
        Ok(api::ExpectLibraryResponse { changed: self.store.expect_library(&folder.name, !request.forget)? })
    }
}
