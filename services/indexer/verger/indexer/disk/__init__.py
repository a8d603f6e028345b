"""Lists, reads and watches a vault's files. All of it blocks, so it runs in threads."""
