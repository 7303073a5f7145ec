-- Random after each restore. It tells this store's lines in a list of erasures from those of a trial copy.
ALTER TABLE counters ADD branch INTEGER NOT NULL DEFAULT 0;

-- The document that each request_id of AddDocument led to, by a hash. It outlives the document, so that a late retry
-- cannot bring an erased text back.
CREATE TABLE add_requests (hash BLOB PRIMARY KEY, document INTEGER NOT NULL) STRICT, WITHOUT ROWID;
