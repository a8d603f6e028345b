"""Walking, reading and watching a vault's folder. All of it blocks, so it runs in threads."""
