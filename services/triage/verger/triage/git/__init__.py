"""A vault's git repository. No other package imports dulwich or runs the `git` program."""
