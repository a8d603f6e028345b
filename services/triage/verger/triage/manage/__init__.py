"""Managing many vaults: redirects, renaming, the trash and merging."""
