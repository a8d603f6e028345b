"""Copying one vault's files into another, with one note made of each pair of duplicates."""
