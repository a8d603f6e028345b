ALTER TABLE tokens ADD COLUMN expires TEXT;
ALTER TABLE tokens ADD COLUMN grant TEXT NOT NULL DEFAULT 'null'; -- JSON, if OAuth made the token

CREATE TABLE oauth_clients (
    id TEXT PRIMARY KEY,
    metadata TEXT NOT NULL, -- JSON
    expires REAL NOT NULL
);
