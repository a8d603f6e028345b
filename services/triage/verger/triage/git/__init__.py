"""A vault's git repository. No other package imports dulwich."""
