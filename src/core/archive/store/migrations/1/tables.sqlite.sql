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

-- Jobs. States and outcomes are the API's enum numbers.

CREATE TABLE jobs (
    number         INTEGER PRIMARY KEY AUTOINCREMENT,
    id             TEXT NOT NULL UNIQUE,
    request_id     TEXT NOT NULL,
    work           BLOB NOT NULL,              -- A hash of the check, by which equal work joins.
    name           TEXT NOT NULL,
    order_id       TEXT NOT NULL,
    author_id      TEXT NOT NULL,
    recheck_of     TEXT NOT NULL,
    input          INTEGER,                    -- In blobs: a CheckSubmissionRequest, until it is erased.
    result         INTEGER,                    -- In blobs: a CheckSubmissionResponse.
    bytes          INTEGER NOT NULL,           -- The size of the input.
    stores_key     TEXT,                       -- The key that an attempt may have stored, until the job is done.
    state          INTEGER NOT NULL,
    turn           INTEGER NOT NULL,           -- The waiting job with the lowest turn runs next.
    not_before     INTEGER NOT NULL DEFAULT 0, -- The end of the pause after a failed attempt.
    attempts       INTEGER NOT NULL DEFAULT 0,
    deadline       INTEGER,
    created        INTEGER NOT NULL,
    ended          INTEGER,
    error_reason   TEXT,
    error_message  TEXT,
    outcome        INTEGER NOT NULL DEFAULT 0,
    similarity     REAL NOT NULL DEFAULT 0,
    complete       INTEGER NOT NULL DEFAULT 0,
    new_source_ids TEXT NOT NULL DEFAULT ''    -- One a line.
) STRICT;
CREATE INDEX jobs_by_turn ON jobs (state, turn, number, bytes);
CREATE INDEX jobs_by_work ON jobs (work, state);
CREATE INDEX jobs_by_order ON jobs (order_id);
CREATE INDEX jobs_by_author ON jobs (author_id);
CREATE INDEX jobs_by_end ON jobs (ended);
CREATE INDEX jobs_by_stored_key ON jobs (stores_key) WHERE stores_key IS NOT NULL;

-- Every request_id that leads to a job, those that joined it too.
CREATE TABLE job_requests (
    request_id TEXT PRIMARY KEY,
    job        INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX job_requests_by_job ON job_requests (job);

-- The documents whose text a job holds: as its submission (own), or as a source.
CREATE TABLE job_documents (
    document TEXT NOT NULL,
    job      INTEGER NOT NULL,
    own      INTEGER NOT NULL,
    PRIMARY KEY (document, job)
) STRICT, WITHOUT ROWID;
CREATE INDEX job_documents_by_job ON job_documents (job);

-- An attempt stores its submission before the job records that. If the document is deleted in between,
-- this tells the erasure whose it was, so that the job neither keeps it nor stores it again.
CREATE TRIGGER unfinished_jobs_own_their_documents AFTER DELETE ON documents WHEN old.key IS NOT NULL BEGIN
    INSERT OR REPLACE INTO job_documents
    SELECT 'd' || old.id, number, 1 FROM jobs
    WHERE stores_key IS NOT NULL AND instr(old.key || '/', stores_key || '/') = 1;
END;

-- The documents that were deleted while a job ran, which its result may still quote.
CREATE TABLE job_erasures (
    job      INTEGER NOT NULL,
    document TEXT NOT NULL,
    PRIMARY KEY (job, document)
) STRICT, WITHOUT ROWID;

CREATE TABLE job_reviews (
    job    INTEGER NOT NULL,
    member INTEGER NOT NULL,
    note   TEXT NOT NULL, -- In lower case, for searching.
    review BLOB NOT NULL, -- A Review.
    PRIMARY KEY (job, member)
) STRICT;

-- The webhook calls that are still owed.
CREATE TABLE job_webhooks (
    job      INTEGER PRIMARY KEY,
    attempts INTEGER NOT NULL DEFAULT 0,
    due      INTEGER NOT NULL
) STRICT;
CREATE INDEX job_webhooks_by_due ON job_webhooks (due);

CREATE TRIGGER jobs_take_their_rows AFTER DELETE ON jobs BEGIN
    DELETE FROM job_requests WHERE job = old.number;
    DELETE FROM job_documents WHERE job = old.number;
    DELETE FROM job_erasures WHERE job = old.number;
    DELETE FROM job_reviews WHERE job = old.number;
    DELETE FROM job_webhooks WHERE job = old.number;
END;

CREATE TABLE schedules (
    task          TEXT PRIMARY KEY,
    rule          TEXT NOT NULL,    -- The expression and time zone that `settled` belongs to.
    settled       INTEGER NOT NULL, -- No run is owed for this time or before.
    last_run      INTEGER,
    error_reason  TEXT,
    error_message TEXT
) STRICT;
