"""Showing who wrote what, and undoing it. Both work from the ledger's entries."""
