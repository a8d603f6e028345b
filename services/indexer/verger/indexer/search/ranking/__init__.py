"""Putting notes and passages in order."""
