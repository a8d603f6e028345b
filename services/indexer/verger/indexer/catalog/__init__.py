"""A vault's names, links and properties, and which of its files are hidden, in memory."""
