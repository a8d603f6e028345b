"""Watches, parses, resolves links and searches. It never writes to a vault."""
