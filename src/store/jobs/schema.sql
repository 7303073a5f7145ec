-- Times are Unix milliseconds. States and outcomes are the API's enum numbers.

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
