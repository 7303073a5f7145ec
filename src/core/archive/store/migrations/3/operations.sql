-- The streaming calls that callers poll over JSON. With SQLite these two tables are used only in memory.
CREATE TABLE operations (
    id            TEXT PRIMARY KEY,
    caller        TEXT NOT NULL,
    method        TEXT NOT NULL,
    run           INTEGER NOT NULL, -- that of the process which does the work
    updated       INTEGER NOT NULL,
    cancelled     INTEGER NOT NULL DEFAULT 0,
    ended         INTEGER NOT NULL DEFAULT 0,
    error_reason  TEXT,
    error_message TEXT
) STRICT, WITHOUT ROWID;

-- The messages that the caller has not yet confirmed.
CREATE TABLE operation_messages (
    operation TEXT NOT NULL,
    number    INTEGER NOT NULL,
    fleeting  INTEGER NOT NULL, -- the next message outdates it
    json      TEXT NOT NULL,
    PRIMARY KEY (operation, number)
) STRICT;
