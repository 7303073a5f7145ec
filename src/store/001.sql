-- Version 1 of the store. Times are Unix milliseconds. A released migration is never edited.

CREATE TABLE counters (
    sequence  INTEGER NOT NULL, -- raised by every change to a document
    erasures  INTEGER NOT NULL, -- raised by every delete on purpose
    documents INTEGER NOT NULL,
    texts     INTEGER NOT NULL
) STRICT;
INSERT INTO counters VALUES (0, 0, 0, 0);

-- Compressed texts and originals. Rows are appended or overwritten, and never deleted: see blobs.rs.
CREATE TABLE blobs (id INTEGER PRIMARY KEY, bytes BLOB NOT NULL) STRICT;
CREATE TABLE spare_blobs (size INTEGER NOT NULL, id INTEGER NOT NULL, PRIMARY KEY (size, id)) STRICT, WITHOUT ROWID;

CREATE TABLE texts (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    hash    BLOB NOT NULL UNIQUE,
    body    INTEGER NOT NULL, -- in blobs
    words   INTEGER NOT NULL,
    partial INTEGER NOT NULL,
    sketch  BLOB NOT NULL
) STRICT;

-- With the growing ids of texts, this is the log from which an index catches up.
CREATE TABLE removals (id INTEGER PRIMARY KEY, text INTEGER NOT NULL) STRICT;

CREATE TABLE roots (
    id          INTEGER PRIMARY KEY,
    path        BLOB NOT NULL UNIQUE,
    layout      TEXT NOT NULL DEFAULT '',
    defaults    BLOB NOT NULL DEFAULT x'', -- a corpusd.v1.Metadata
    documents   INTEGER NOT NULL DEFAULT 0,
    unavailable INTEGER NOT NULL DEFAULT 0,
    scanned     INTEGER
) STRICT;

CREATE TABLE files (
    id       INTEGER PRIMARY KEY,
    root     INTEGER NOT NULL,
    path     BLOB NOT NULL,    -- empty when the root itself is the file
    size     INTEGER NOT NULL, -- -1 until the file has been read to its end
    modified INTEGER NOT NULL, -- nanoseconds
    changed  INTEGER NOT NULL, -- nanoseconds
    digest   INTEGER NOT NULL,
    identity INTEGER,          -- a hash of its inode and birth time, where the file system has both
    missing  INTEGER NOT NULL,
    UNIQUE (root, path)
) STRICT;
CREATE INDEX missing_files ON files (digest, modified) WHERE missing;
CREATE INDEX missing_files_by_identity ON files (identity) WHERE missing;

-- Files and members that hold no current document: failed, skipped, or deleted on purpose.
CREATE TABLE problems (
    id        INTEGER PRIMARY KEY,
    file      INTEGER NOT NULL,
    member    TEXT NOT NULL,
    path      TEXT NOT NULL,
    failed    INTEGER NOT NULL,
    reason    TEXT NOT NULL,
    message   TEXT NOT NULL,
    attempted INTEGER NOT NULL,
    UNIQUE (file, member)
) STRICT;
CREATE INDEX failures ON problems (id) WHERE failed;

CREATE TABLE documents (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    text      INTEGER NOT NULL,
    root      INTEGER,
    file      INTEGER,
    member    TEXT NOT NULL,
    path      TEXT NOT NULL,
    key       TEXT,
    request   TEXT,
    url       TEXT NOT NULL,
    fetched   INTEGER,
    order_id  TEXT NOT NULL,
    author_id TEXT NOT NULL,
    role      INTEGER NOT NULL,
    date      INTEGER NOT NULL,
    labels    TEXT NOT NULL,    -- a JSON array, or empty
    ranks     INTEGER NOT NULL, -- who set each field of the metadata
    about     BLOB NOT NULL,    -- format and properties
    extractor INTEGER NOT NULL,
    original  INTEGER,          -- in blobs
    missing   INTEGER NOT NULL, -- 1: the file is gone; 2: the member is gone from its archive
    created   INTEGER NOT NULL,
    updated   INTEGER NOT NULL
) STRICT;
CREATE INDEX documents_by_text ON documents (text);
CREATE UNIQUE INDEX documents_by_file ON documents (file, member) WHERE file IS NOT NULL;
CREATE UNIQUE INDEX documents_by_key ON documents (key) WHERE key IS NOT NULL;
CREATE UNIQUE INDEX documents_by_request ON documents (request) WHERE request IS NOT NULL;
CREATE INDEX documents_by_order ON documents (order_id, author_id);
CREATE INDEX documents_by_author ON documents (author_id) WHERE author_id != '';
CREATE INDEX documents_by_extractor ON documents (extractor);
CREATE INDEX missing_documents ON documents (root) WHERE missing;

CREATE TABLE generations (
    number   INTEGER PRIMARY KEY AUTOINCREMENT,
    state    TEXT NOT NULL CHECK (state IN ('building', 'serving', 'retired')),
    reason   TEXT NOT NULL,
    since    INTEGER NOT NULL,
    erasures INTEGER NOT NULL,          -- its files hold nothing of the deletes up to this one
    declined TEXT NOT NULL DEFAULT ''   -- settings that the operator chose not to rebuild for
) STRICT;
