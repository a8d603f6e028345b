"""The ledger: a SQLite record of every write."""
