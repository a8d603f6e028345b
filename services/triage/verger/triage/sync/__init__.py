"""Exchanging a vault with other repositories: its channels, and the vault as a git remote."""
