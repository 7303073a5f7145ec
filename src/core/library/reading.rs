//! A library that is open for checks.

use std::io;
use std::path::Path;

use super::manifest::{INDEX, Manifest};
use super::texts::Texts;
use crate::api;
use crate::archive::index::{Index, Snapshot};
use crate::error::{Error, Reason, Result};
use crate::extract::published::Article;
use crate::model::TextId;

pub struct Library {
    pub index: Snapshot,
    texts: Texts,
    /// As its documents name it.
    label: api::Library,
}

impl Library {
    pub(super) fn open(folder: &Path, name: &str, manifest: &Manifest) -> io::Result<Self> {
        let index =
            Index::open_finished(&folder.join(INDEX)).map_err(|_| io::Error::other("its index cannot be opened"))?;
        if u64::from(index.texts()) != manifest.texts {
            return Err(io::Error::other("its index is another library's"));
        }
        let api::Library { name, title, date, .. } = manifest.describe(name);
        Ok(Self { index, texts: Texts::open(folder)?, label: api::Library { name, title, date, ..Default::default() } })
    }

    pub fn article(&self, id: TextId) -> Result<Article> {
        let unreadable = |cause| Error::new(Reason::Storage, format!("text {} cannot be read: {cause}", id.0));
        self.texts.article(id.0).map_err(unreadable)
    }

    /// The document that stands for a text. It has no title yet, since that would take reading the text.
    pub fn document(&self, id: TextId) -> api::Document {
        let (id, origin) = (format!("library/{}/{}", self.label.name, id.0), api::Origin::Library.into());
        api::Document { id, origin, library: Some(self.label.clone()), ..Default::default() }
    }

    /// Gives one of its documents its title and address.
    pub fn name(&self, document: &mut api::Document) -> Result<()> {
        if let Some(number) = document.id.rsplit('/').next().and_then(|number| number.parse().ok()) {
            let Article { title, url, .. } = self.article(TextId(number))?;
            (document.title, document.url) = (title, url);
        }
        Ok(())
    }
}
