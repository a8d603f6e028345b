"""Events, as server-sent events."""
