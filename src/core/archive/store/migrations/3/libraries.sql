-- The libraries that every node must have. Their texts are in folders of their own.
CREATE TABLE libraries (name TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
