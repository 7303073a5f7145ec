//! How documents belong together.

impl crate::Document {
    /// The id that a document and its earlier versions have in common.
    #[doc(hidden)]
    pub fn work(&self) -> &str {
        if self.version_of.is_empty() { &self.id } else { &self.version_of }
    }

    /// Whether it is that document, or an earlier version of it which no order makes a draft.
    #[doc(hidden)]
    pub fn is(&self, id: &str) -> bool {
        self.id == id || (self.version_of == id && self.metadata.as_ref().is_none_or(|known| known.order_id.is_empty()))
    }
}
