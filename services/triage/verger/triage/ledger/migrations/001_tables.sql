CREATE TABLE entries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    vault TEXT NOT NULL,                    -- the uid
    time REAL NOT NULL,                     -- Unix time
    actor TEXT NOT NULL,
    run TEXT,
    operation TEXT NOT NULL,
    detail TEXT,
    -- 'unsure': after a crash its files matched neither side. It is kept for its content.
    state TEXT NOT NULL DEFAULT 'pending' CHECK (state IN ('pending', 'done', 'unsure')),
    undone_by INTEGER REFERENCES entries ON DELETE SET NULL,
    pruned INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX entries_by_vault ON entries (vault, id);
CREATE INDEX entries_by_operation ON entries (vault, operation, id);
CREATE INDEX entries_by_run ON entries (run) WHERE run IS NOT NULL;
CREATE INDEX entries_pending ON entries (vault) WHERE state = 'pending';
CREATE INDEX entries_undone ON entries (undone_by) WHERE undone_by IS NOT NULL;

CREATE TABLE changes (
    entry INTEGER NOT NULL REFERENCES entries ON DELETE CASCADE,
    path TEXT NOT NULL,
    before BLOB,                            -- a hash in contents; null where there is no file
    after BLOB,
    moved_from TEXT,
    mode INTEGER,
    PRIMARY KEY (entry, path)
) WITHOUT ROWID;
CREATE INDEX changes_by_path ON changes (path, entry);

CREATE TABLE contents (
    hash BLOB PRIMARY KEY,                  -- SHA-256
    data BLOB NOT NULL                      -- zlib
);

CREATE TABLE owed_commits (
    entry INTEGER PRIMARY KEY REFERENCES entries ON DELETE CASCADE,
    message TEXT NOT NULL,
    everything INTEGER NOT NULL
);

CREATE TABLE outbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    entry INTEGER REFERENCES entries ON DELETE CASCADE,
    event BLOB NOT NULL
);

CREATE TABLE replies (
    key TEXT PRIMARY KEY,
    request BLOB NOT NULL,                  -- a hash of its type and body
    reply BLOB NOT NULL,
    entry INTEGER REFERENCES entries ON DELETE CASCADE,
    time REAL NOT NULL
) WITHOUT ROWID;
CREATE INDEX replies_by_time ON replies (time);
CREATE INDEX replies_by_entry ON replies (entry);

-- Which files a vault merge took in, so that none goes in twice.
CREATE TABLE merged (
    target TEXT NOT NULL,                   -- the uid
    source TEXT NOT NULL,                   -- the uid
    path TEXT NOT NULL,
    hash BLOB NOT NULL,
    went TEXT NOT NULL,                     -- its path in the target
    counted BLOB NOT NULL,                  -- JSON: the counters that were added
    follows INTEGER,                        -- the last entry, while the merge's own is still to come
    entry INTEGER
);
CREATE INDEX merged_by_target ON merged (target);
