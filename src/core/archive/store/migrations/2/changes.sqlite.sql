-- Version 2 of the store. Times are Unix milliseconds. A released migration is never edited.
-- What SQL cannot do is left to `ingest::upgrade`, which counters.upgrade_due asks for.

ALTER TABLE counters ADD last_text     INTEGER NOT NULL DEFAULT 0; -- the newest id that a text has had
ALTER TABLE counters ADD required_text INTEGER NOT NULL DEFAULT 0; -- no check may use an index that ends before it
ALTER TABLE counters ADD queued_jobs   INTEGER NOT NULL DEFAULT 0;
ALTER TABLE counters ADD queued_bytes  INTEGER NOT NULL DEFAULT 0;
ALTER TABLE counters ADD reindexes     INTEGER NOT NULL DEFAULT 0; -- raised to make every node rebuild its index
ALTER TABLE counters ADD loss          INTEGER;                    -- when changes were found lost, until acknowledged
ALTER TABLE counters ADD corpus        INTEGER NOT NULL DEFAULT 0; -- random, and negative if it had format 1
ALTER TABLE counters ADD secret        BLOB NOT NULL DEFAULT x'';  -- signs links
ALTER TABLE counters ADD upgrade_due   INTEGER NOT NULL DEFAULT 0;
UPDATE counters SET
    last_text = coalesce((SELECT seq FROM sqlite_sequence WHERE name = 'texts'), 0),
    queued_jobs = (SELECT count(*) FROM jobs WHERE state = 1),
    queued_bytes = (SELECT coalesce(sum(bytes), 0) FROM jobs WHERE state = 1),
    corpus = iif(EXISTS (SELECT 1 FROM documents), -1, 1) * (1 + abs(random() / 2)),
    secret = randomblob(32),
    upgrade_due = sequence > 0 OR EXISTS (SELECT 1 FROM jobs) OR EXISTS (SELECT 1 FROM files);
UPDATE counters SET required_text = last_text;

-- A random mark for each value that counters.sequence has had. An index records the mark that it has reached,
-- which no other store holds, not even a copy of this one that went on by itself.
CREATE TABLE marks (sequence INTEGER PRIMARY KEY, mark INTEGER NOT NULL) STRICT;
INSERT INTO marks SELECT sequence, random() FROM counters;

-- SQLite uses a partial index only for the very same condition, and PostgreSQL takes no number for a truth value.
DROP INDEX missing_files;
DROP INDEX missing_files_by_identity;
DROP INDEX failures;
DROP INDEX missing_documents;
CREATE INDEX missing_files ON files (digest, modified) WHERE missing != 0;
CREATE INDEX missing_documents ON documents (root) WHERE missing != 0;
DELETE FROM problems WHERE message = 'it is a system or lock file, not a document';

ALTER TABLE documents ADD customer_id TEXT NOT NULL DEFAULT '';
ALTER TABLE documents ADD first_date INTEGER; -- its earliest date, if its text was changed later
ALTER TABLE documents ADD last_date INTEGER; -- when its text was written, if that was after the export's date
CREATE INDEX documents_by_customer ON documents (customer_id) WHERE customer_id != '';

-- What the order system's export says of each order.
CREATE TABLE orders (
    order_id    TEXT PRIMARY KEY,
    customer_id TEXT NOT NULL,
    author_id   TEXT NOT NULL,
    facts       BLOB NOT NULL -- a corpusd.v1.Metadata
) STRICT, WITHOUT ROWID;
CREATE INDEX orders_by_customer ON orders (customer_id);

-- Each erasure, by id alone. The kind 'known' has the hash of every id and key that an erasure has touched.
CREATE TABLE erasures (
    kind    TEXT NOT NULL,
    value   TEXT NOT NULL,
    time    INTEGER NOT NULL,
    barring INTEGER NOT NULL, -- an order whose new files are not ingested
    PRIMARY KEY (kind, value)
) STRICT, WITHOUT ROWID;

-- The files whose documents were erased. Scans recognise them by these marks, and no name is kept.
CREATE TABLE tombstones (
    id       INTEGER PRIMARY KEY,
    place    INTEGER NOT NULL, -- a hash of the absolute path
    member   INTEGER,          -- a hash of the member's name, unless the whole file was erased
    size     INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    digest   INTEGER NOT NULL,
    identity INTEGER
) STRICT;

-- Every folder that a backup was written to, since each gets the list of erasures.
CREATE TABLE backup_folders (path BLOB PRIMARY KEY) STRICT, WITHOUT ROWID;

CREATE TABLE history (
    id           INTEGER PRIMARY KEY,
    time         INTEGER NOT NULL,
    caller       TEXT NOT NULL,
    on_behalf_of TEXT NOT NULL,
    action       INTEGER NOT NULL,
    order_id     TEXT NOT NULL,
    job_id       TEXT NOT NULL,
    document_id  TEXT NOT NULL,
    detail       TEXT NOT NULL
) STRICT;
CREATE INDEX history_by_order ON history (order_id, id) WHERE order_id != '';
CREATE INDEX history_by_job ON history (job_id, id) WHERE job_id != '';

-- Each deliverable's last check against older ones. Stretches are lists of counted words, as postcard.
CREATE TABLE reuse (
    document  INTEGER PRIMARY KEY,
    updated   INTEGER NOT NULL, -- the document's, when it was checked
    text_hash INTEGER NOT NULL,
    counted   INTEGER NOT NULL,
    complete  INTEGER NOT NULL,
    unclear   INTEGER NOT NULL,
    stretches BLOB NOT NULL
) STRICT;
CREATE TABLE reuse_sources (source INTEGER NOT NULL, document INTEGER NOT NULL, PRIMARY KEY (source, document)) STRICT, WITHOUT ROWID;

-- The processes on a shared store. A run is one life of a process; it holds its jobs and leases while it reports in.
CREATE TABLE nodes (
    node    TEXT PRIMARY KEY,
    run     INTEGER NOT NULL,
    name    TEXT NOT NULL,
    version TEXT NOT NULL,
    seen    INTEGER NOT NULL,
    ready   INTEGER NOT NULL,
    indexed INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE TABLE leases (name TEXT PRIMARY KEY, run INTEGER NOT NULL) STRICT, WITHOUT ROWID;
CREATE TABLE uploads (id TEXT PRIMARY KEY, created INTEGER NOT NULL, bytes BLOB NOT NULL) STRICT;
ALTER TABLE generations ADD node      TEXT NOT NULL DEFAULT '';
ALTER TABLE generations ADD reindexes INTEGER NOT NULL DEFAULT 0; -- the counter when it was begun

-- The console's sign-ins. The id is a hash of the cookie.
CREATE TABLE sessions (id BLOB PRIMARY KEY, token BLOB NOT NULL, expires INTEGER NOT NULL) STRICT, WITHOUT ROWID;
CREATE INDEX sessions_by_end ON sessions (expires);

DROP TRIGGER unfinished_jobs_own_their_documents;
DROP TRIGGER jobs_take_their_rows;
ALTER TABLE jobs ADD caller      TEXT NOT NULL DEFAULT '';
ALTER TABLE jobs ADD customer_id TEXT NOT NULL DEFAULT '';
ALTER TABLE jobs ADD run         INTEGER NOT NULL DEFAULT 0;  -- that of the process which began the last attempt
ALTER TABLE jobs ADD reports     BLOB NOT NULL DEFAULT x'';   -- a corpusd.v1.Job that has only its reports
ALTER TABLE jobs ADD report_count INTEGER NOT NULL DEFAULT 0;
-- What the work list selects and sorts by.
ALTER TABLE jobs ADD awaiting    INTEGER NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD score       INTEGER NOT NULL DEFAULT -1; -- the highest reviewed similarity, in millionths
ALTER TABLE jobs ADD traits      INTEGER NOT NULL DEFAULT 0;  -- bits for its verdicts, outcomes and warnings
ALTER TABLE jobs ADD search      TEXT NOT NULL DEFAULT '';    -- names and notes, in lower case
CREATE INDEX jobs_by_state ON jobs (state, number);
CREATE INDEX jobs_by_score ON jobs (score, number);
CREATE INDEX awaiting_jobs ON jobs (number) WHERE awaiting != 0;
CREATE INDEX awaiting_jobs_by_score ON jobs (score, number) WHERE awaiting != 0;

-- For the figures on writers: the hash of the report's text, and the counted words that were dismissed.
ALTER TABLE job_reviews ADD text_hash INTEGER NOT NULL DEFAULT 0;
ALTER TABLE job_reviews ADD dismissed BLOB NOT NULL DEFAULT x'';
ALTER TABLE job_reviews DROP note;

-- Every review ever recorded. job_reviews has the ones that stand.
CREATE TABLE job_review_log (id INTEGER PRIMARY KEY, job INTEGER NOT NULL, review BLOB NOT NULL) STRICT;
CREATE INDEX job_review_log_by_job ON job_review_log (job, id);
INSERT INTO job_review_log (job, review) SELECT job, review FROM job_reviews ORDER BY job, member;

-- The webhook calls that are still owed: for a job's end, or for a review in job_review_log.
CREATE TABLE webhooks (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    job      INTEGER NOT NULL,
    review   INTEGER,
    attempts INTEGER NOT NULL,
    due      INTEGER NOT NULL
) STRICT;
CREATE INDEX webhooks_by_due ON webhooks (due, id);
CREATE INDEX webhooks_by_job ON webhooks (job);
INSERT INTO webhooks (job, attempts, due) SELECT job, attempts, due FROM job_webhooks;
DROP TABLE job_webhooks;
