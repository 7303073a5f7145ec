-- Orders that a chain of parents joins are one work.
CREATE TABLE order_parents (order_id TEXT PRIMARY KEY, parent TEXT NOT NULL) STRICT, WITHOUT ROWID;
CREATE INDEX orders_by_parent ON order_parents (parent);

-- The templates that a person made with "Always ignore this text".
CREATE TABLE ignored_texts (document INTEGER PRIMARY KEY, caller TEXT NOT NULL, on_behalf_of TEXT NOT NULL) STRICT;

-- What the figures on writers and weeks need of each standing review. Its order and author are its job's.
CREATE TABLE reviewed (
    job       INTEGER NOT NULL,
    member    INTEGER NOT NULL,
    verdict   INTEGER NOT NULL,
    reviewer  TEXT NOT NULL,
    time      INTEGER NOT NULL, -- of the verdict
    text_hash INTEGER NOT NULL,
    dismissed BLOB NOT NULL,    -- ranges of code points, as postcard; empty for none
    reuse     BLOB NOT NULL,    -- of a rejected submission, as postcard; otherwise empty
    PRIMARY KEY (job, member)
) STRICT, WITHOUT ROWID;
CREATE INDEX reviewed_by_time ON reviewed (time);
CREATE INDEX jobs_by_creation ON jobs (created, author_id, report_count);

-- Each writer's sums, as an api.Writer. A change to their results raises `changes` and clears them.
CREATE TABLE writer_figures (author_id TEXT PRIMARY KEY, changes INTEGER NOT NULL, figures BLOB) STRICT;
CREATE INDEX writers_documents ON documents (id) WHERE author_id != '' AND role <= 1;

-- The templates for all orders whose holders' results have yet to be dropped.
CREATE TABLE new_templates (document INTEGER PRIMARY KEY) STRICT;

-- Results now hold sentences in place of counted words, and name the templates that they rest on.
DELETE FROM reuse;
DELETE FROM reuse_sources;
