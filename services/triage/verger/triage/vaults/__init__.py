"""Creating, mounting, renaming, redirecting and deleting vaults."""
