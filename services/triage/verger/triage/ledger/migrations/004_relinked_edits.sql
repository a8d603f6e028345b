-- A waiting edit's texts, after an entry rewrote their links in its note. The newest that stands counts.
CREATE TABLE relinked_edits (
    vault TEXT NOT NULL,                    -- the uid
    edit INTEGER NOT NULL,
    entry INTEGER NOT NULL REFERENCES entries ON DELETE CASCADE,
    old TEXT NOT NULL,
    new TEXT NOT NULL,
    PRIMARY KEY (vault, edit, entry)
);
CREATE INDEX relinked_edits_by_entry ON relinked_edits (entry);
