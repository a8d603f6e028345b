"""The ledger: a SQLite record of every write. All of triage's SQL is here, and all of it blocks.

`migrations/` defines the tables. A table that holds anything of one vault has the vault's uid in a
column called `vault`, or refers to `entries` with ON DELETE CASCADE: that is how a purge finds it.
"""
