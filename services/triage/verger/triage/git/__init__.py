"""A vault's repository: dulwich writes the commits, and the `git` program keeps the index."""
