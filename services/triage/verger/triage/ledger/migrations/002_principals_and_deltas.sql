-- Who wrote an entry. Format 1 kept only names, which two tokens could share. Of those entries,
-- the ones that an agent can have made get one id, and the rest another.
ALTER TABLE entries ADD COLUMN actor_id TEXT;
ALTER TABLE entries ADD COLUMN by_agent INTEGER NOT NULL DEFAULT 0;
UPDATE entries SET by_agent = 1 WHERE operation IN ('append', 'propose') AND actor != 'owner';
UPDATE entries SET actor_id = iif(by_agent, 'old-agent:', 'old-person:') || actor;

-- One column for each thing that `detail` held.
ALTER TABLE entries RENAME COLUMN detail TO summary;
ALTER TABLE entries ADD COLUMN bullet TEXT;
ALTER TABLE entries ADD COLUMN reason TEXT;
ALTER TABLE entries ADD COLUMN merged_into TEXT;
UPDATE entries SET bullet = summary, summary = NULL WHERE operation = 'append';
UPDATE entries SET reason = summary, summary = NULL WHERE operation = 'reject';
UPDATE entries SET merged_into = substr(summary, 6), summary = NULL WHERE operation = 'merge';

-- A pending entry's extra records, as MessagePack. They are stored when it is done.
ALTER TABLE entries ADD COLUMN records BLOB;

-- Content is now compressed with zstd. With a `base`, `data` is a delta: see contents.py.
ALTER TABLE contents ADD COLUMN format TEXT NOT NULL DEFAULT 'zlib';
ALTER TABLE contents ADD COLUMN base BLOB;

-- Finds the source of a move without reading all of an entry's changes.
CREATE INDEX changes_moved ON changes (entry, moved_from) WHERE moved_from IS NOT NULL;
CREATE INDEX changes_deleting ON changes (path, entry) WHERE after IS NULL;

-- Content that a vault's repository holds, and of which the ledger so keeps no copy.
CREATE TABLE git_blobs (
    vault TEXT NOT NULL,
    hash BLOB NOT NULL,                     -- SHA-256
    id TEXT NOT NULL,                       -- git's own
    size INTEGER NOT NULL,
    PRIMARY KEY (vault, hash)
) WITHOUT ROWID;

-- The newest entry up to which a person has reviewed the agents' appends.
CREATE TABLE seen (vault TEXT PRIMARY KEY, up_to INTEGER NOT NULL) WITHOUT ROWID;

ALTER TABLE replies ADD COLUMN vault TEXT;  -- the uid, so that a purge finds the reply

-- A receipt used to be stored ahead of its entry, and confirmed by the next merge.
UPDATE merged SET entry = (
    SELECT min(id) FROM entries
    WHERE vault = target AND operation = 'merge_vaults' AND id > follows AND state != 'unsure'
) WHERE follows IS NOT NULL;
DELETE FROM merged WHERE follows IS NOT NULL AND entry IS NULL;
ALTER TABLE merged DROP COLUMN follows;
ALTER TABLE merged RENAME COLUMN target TO vault;
