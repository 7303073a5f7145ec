-- Version 2 is the first in PostgreSQL: the tables that SQLite's scripts 1 and 2 leave, which explain the columns.

CREATE TABLE counters (
    sequence INTEGER NOT NULL, erasures INTEGER NOT NULL, documents INTEGER NOT NULL, texts INTEGER NOT NULL,
    last_text INTEGER NOT NULL DEFAULT 0, required_text INTEGER NOT NULL DEFAULT 0,
    queued_jobs INTEGER NOT NULL DEFAULT 0, queued_bytes INTEGER NOT NULL DEFAULT 0,
    reindexes INTEGER NOT NULL DEFAULT 0, loss INTEGER, corpus INTEGER NOT NULL DEFAULT 0,
    secret BLOB NOT NULL DEFAULT x'', upgrade_due INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE blobs (id INTEGER PRIMARY KEY, bytes BLOB NOT NULL);
CREATE TABLE spare_blobs (size INTEGER NOT NULL, id INTEGER NOT NULL, PRIMARY KEY (size, id));
CREATE TABLE texts (
    id INTEGER PRIMARY KEY, hash BLOB NOT NULL, body INTEGER NOT NULL, words INTEGER NOT NULL, partial INTEGER NOT NULL,
    sketch BLOB NOT NULL
);
CREATE TABLE removals (id INTEGER PRIMARY KEY, text INTEGER NOT NULL);
CREATE TABLE roots (
    id INTEGER PRIMARY KEY, path BLOB NOT NULL, layout TEXT NOT NULL DEFAULT '', defaults BLOB NOT NULL DEFAULT x'',
    documents INTEGER NOT NULL DEFAULT 0, unavailable INTEGER NOT NULL DEFAULT 0, scanned INTEGER
);
CREATE TABLE files (
    id INTEGER PRIMARY KEY, root INTEGER NOT NULL, path BLOB NOT NULL, size INTEGER NOT NULL, modified INTEGER NOT NULL,
    changed INTEGER NOT NULL, digest INTEGER NOT NULL, identity INTEGER, missing INTEGER NOT NULL
);
CREATE TABLE problems (
    id INTEGER PRIMARY KEY, file INTEGER NOT NULL, member TEXT NOT NULL, path TEXT NOT NULL, failed INTEGER NOT NULL,
    reason TEXT NOT NULL, message TEXT NOT NULL, attempted INTEGER NOT NULL
);
CREATE TABLE documents (
    id INTEGER PRIMARY KEY, text INTEGER NOT NULL, root INTEGER, file INTEGER, member TEXT NOT NULL, path TEXT NOT NULL,
    key TEXT, request TEXT, url TEXT NOT NULL, fetched INTEGER, order_id TEXT NOT NULL, author_id TEXT NOT NULL,
    role INTEGER NOT NULL, date INTEGER NOT NULL, labels TEXT NOT NULL, ranks INTEGER NOT NULL, about BLOB NOT NULL,
    extractor INTEGER NOT NULL, original INTEGER, missing INTEGER NOT NULL, created INTEGER NOT NULL,
    updated INTEGER NOT NULL, customer_id TEXT NOT NULL DEFAULT '', first_date INTEGER, last_date INTEGER
);
CREATE TABLE generations (
    number INTEGER PRIMARY KEY, state TEXT NOT NULL, reason TEXT NOT NULL, since INTEGER NOT NULL,
    erasures INTEGER NOT NULL, declined TEXT NOT NULL DEFAULT '', node TEXT NOT NULL DEFAULT '',
    reindexes INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE jobs (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL, request_id TEXT NOT NULL, work BLOB NOT NULL, name TEXT NOT NULL,
    order_id TEXT NOT NULL, author_id TEXT NOT NULL, recheck_of TEXT NOT NULL, input INTEGER, result INTEGER,
    bytes INTEGER NOT NULL, stores_key TEXT, state INTEGER NOT NULL, turn INTEGER NOT NULL,
    not_before INTEGER NOT NULL DEFAULT 0, attempts INTEGER NOT NULL DEFAULT 0, deadline INTEGER,
    created INTEGER NOT NULL, ended INTEGER, error_reason TEXT, error_message TEXT, outcome INTEGER NOT NULL DEFAULT 0,
    similarity REAL NOT NULL DEFAULT 0, complete INTEGER NOT NULL DEFAULT 0, new_source_ids TEXT NOT NULL DEFAULT '',
    caller TEXT NOT NULL DEFAULT '', customer_id TEXT NOT NULL DEFAULT '', run INTEGER NOT NULL DEFAULT 0,
    reports BLOB NOT NULL DEFAULT x'', report_count INTEGER NOT NULL DEFAULT 0, awaiting INTEGER NOT NULL DEFAULT 0,
    score INTEGER NOT NULL DEFAULT -1, traits INTEGER NOT NULL DEFAULT 0, search TEXT NOT NULL DEFAULT ''
);
CREATE TABLE job_requests (request_id TEXT PRIMARY KEY, job INTEGER NOT NULL);
CREATE TABLE job_documents (
    document TEXT NOT NULL, job INTEGER NOT NULL, own INTEGER NOT NULL, PRIMARY KEY (document, job)
);
CREATE TABLE job_erasures (job INTEGER NOT NULL, document TEXT NOT NULL, PRIMARY KEY (job, document));
CREATE TABLE job_reviews (
    job INTEGER NOT NULL, member INTEGER NOT NULL, review BLOB NOT NULL, text_hash INTEGER NOT NULL DEFAULT 0,
    dismissed BLOB NOT NULL DEFAULT x'', PRIMARY KEY (job, member)
);
CREATE TABLE schedules (
    task TEXT PRIMARY KEY, rule TEXT NOT NULL, settled INTEGER NOT NULL, last_run INTEGER, error_reason TEXT,
    error_message TEXT
);
CREATE TABLE marks (sequence INTEGER PRIMARY KEY, mark INTEGER NOT NULL);
CREATE TABLE orders (
    order_id TEXT PRIMARY KEY, customer_id TEXT NOT NULL, author_id TEXT NOT NULL, facts BLOB NOT NULL
);
CREATE TABLE erasures (
    kind TEXT NOT NULL, value TEXT NOT NULL, time INTEGER NOT NULL, barring INTEGER NOT NULL, PRIMARY KEY (kind, value)
);
CREATE TABLE tombstones (
    id INTEGER PRIMARY KEY, place INTEGER NOT NULL, member INTEGER, size INTEGER NOT NULL, modified INTEGER NOT NULL,
    digest INTEGER NOT NULL, identity INTEGER
);
CREATE TABLE backup_folders (path BLOB PRIMARY KEY);
CREATE TABLE history (
    id INTEGER PRIMARY KEY, time INTEGER NOT NULL, caller TEXT NOT NULL, on_behalf_of TEXT NOT NULL,
    action INTEGER NOT NULL, order_id TEXT NOT NULL, job_id TEXT NOT NULL, document_id TEXT NOT NULL,
    detail TEXT NOT NULL
);
CREATE TABLE reuse (
    document INTEGER PRIMARY KEY, updated INTEGER NOT NULL, text_hash INTEGER NOT NULL, counted INTEGER NOT NULL,
    complete INTEGER NOT NULL, unclear INTEGER NOT NULL, stretches BLOB NOT NULL
);
CREATE TABLE reuse_sources (source INTEGER NOT NULL, document INTEGER NOT NULL, PRIMARY KEY (source, document));
CREATE TABLE nodes (
    node TEXT PRIMARY KEY, run INTEGER NOT NULL, name TEXT NOT NULL, version TEXT NOT NULL, seen INTEGER NOT NULL,
    ready INTEGER NOT NULL, indexed INTEGER NOT NULL
);
CREATE TABLE leases (name TEXT PRIMARY KEY, run INTEGER NOT NULL);
CREATE TABLE uploads (id TEXT PRIMARY KEY, created INTEGER NOT NULL, bytes BLOB NOT NULL);
CREATE TABLE sessions (id BLOB PRIMARY KEY, token BLOB NOT NULL, expires INTEGER NOT NULL);
CREATE TABLE job_review_log (id INTEGER PRIMARY KEY, job INTEGER NOT NULL, review BLOB NOT NULL);
CREATE TABLE webhooks (
    id INTEGER PRIMARY KEY, job INTEGER NOT NULL, review INTEGER, attempts INTEGER NOT NULL, due INTEGER NOT NULL
);

CREATE INDEX documents_by_text ON documents (text);
CREATE INDEX documents_by_order ON documents (order_id, author_id);
CREATE INDEX documents_by_author ON documents (author_id) WHERE author_id != '';
CREATE INDEX documents_by_extractor ON documents (extractor);
CREATE INDEX jobs_by_turn ON jobs (state, turn, number, bytes);
CREATE INDEX jobs_by_work ON jobs (work, state);
CREATE INDEX jobs_by_order ON jobs (order_id);
CREATE INDEX jobs_by_author ON jobs (author_id);
CREATE INDEX jobs_by_end ON jobs (ended);
CREATE INDEX job_requests_by_job ON job_requests (job);
CREATE INDEX job_documents_by_job ON job_documents (job);
CREATE INDEX missing_files ON files (digest, modified) WHERE missing != 0;
CREATE INDEX missing_documents ON documents (root) WHERE missing != 0;
CREATE INDEX documents_by_customer ON documents (customer_id) WHERE customer_id != '';
CREATE INDEX orders_by_customer ON orders (customer_id);
CREATE INDEX history_by_order ON history (order_id, id) WHERE order_id != '';
CREATE INDEX history_by_job ON history (job_id, id) WHERE job_id != '';
CREATE INDEX sessions_by_end ON sessions (expires);
CREATE INDEX jobs_by_state ON jobs (state, number);
CREATE INDEX jobs_by_score ON jobs (score, number);
CREATE INDEX awaiting_jobs ON jobs (number) WHERE awaiting != 0;
CREATE INDEX awaiting_jobs_by_score ON jobs (score, number) WHERE awaiting != 0;
CREATE INDEX job_review_log_by_job ON job_review_log (job, id);
CREATE INDEX webhooks_by_due ON webhooks (due, id);
CREATE INDEX webhooks_by_job ON webhooks (job);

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

INSERT INTO store_version VALUES (2);
INSERT INTO counters (sequence, erasures, documents, texts, corpus, secret)
VALUES (0, 0, 0, 0, 1 + floor(random() * 4e18), uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid()));
INSERT INTO marks VALUES (0, floor(random() * 4e18));
