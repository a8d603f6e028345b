-- Secrets are stored only as their SHA-256.

CREATE TABLE tokens (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    hash TEXT NOT NULL UNIQUE,
    created TEXT NOT NULL,
    vaults TEXT NOT NULL -- JSON: [{id, uid}], or null for every vault
);

CREATE TABLE sessions (
    hash TEXT PRIMARY KEY,
    token_hash TEXT NOT NULL, -- No foreign key: the owner's own token has no row
    expires REAL NOT NULL
);
