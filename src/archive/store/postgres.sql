-- What PostgreSQL needs beside the tables, which are made from SQLite's own description of them.

CREATE TABLE store_version (version BIGINT NOT NULL);

-- A key, a path or a member's name can be longer than a B-tree allows, and the lock on counters keeps them unique.
CREATE INDEX documents_by_key ON documents USING spgist (key) WHERE key IS NOT NULL;
CREATE INDEX documents_by_request ON documents USING hash (request) WHERE request IS NOT NULL;
CREATE INDEX documents_by_file ON documents (file) WHERE file IS NOT NULL;
CREATE INDEX problems_by_file ON problems (file);
CREATE INDEX jobs_by_stored_key ON jobs USING hash (stores_key) WHERE stores_key IS NOT NULL;
CREATE INDEX files_by_path ON files (root, path);
CREATE UNIQUE INDEX texts_by_hash ON texts (hash);
CREATE UNIQUE INDEX jobs_by_id ON jobs (id);
CREATE INDEX roots_by_path ON roots (path);

-- They are compressed already.
ALTER TABLE blobs ALTER bytes SET STORAGE EXTERNAL;
ALTER TABLE uploads ALTER bytes SET STORAGE EXTERNAL;
