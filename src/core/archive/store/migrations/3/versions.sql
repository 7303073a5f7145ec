-- For the text that a document had before it was replaced: that document.
ALTER TABLE documents ADD version_of INTEGER;
CREATE INDEX documents_by_version ON documents (version_of) WHERE version_of IS NOT NULL;
