"""One handler for each request that the indexer answers."""
