"""Which vault a repository belongs to."""
