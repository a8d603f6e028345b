"""Runs a model whose only tool is `vault`, and keeps a record of each run."""
