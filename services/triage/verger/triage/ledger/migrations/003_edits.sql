-- The edits that agents have proposed. One waits while its entry stands and no decision does.
CREATE TABLE edits (
    vault TEXT NOT NULL,                    -- the uid
    id INTEGER NOT NULL,                    -- counts from 1 in each vault
    entry INTEGER NOT NULL REFERENCES entries ON DELETE CASCADE,
    decided_by INTEGER REFERENCES entries ON DELETE SET NULL,
    path TEXT NOT NULL,                     -- where the note was at the time
    etag TEXT NOT NULL,                     -- and its version
    reason TEXT NOT NULL,
    old TEXT NOT NULL,
    new TEXT NOT NULL,
    PRIMARY KEY (vault, id)
);
CREATE INDEX edits_by_entry ON edits (entry);
CREATE INDEX edits_by_decision ON edits (decided_by);
