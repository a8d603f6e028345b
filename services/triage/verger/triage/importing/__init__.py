"""Importing an export: unpack it, convert it to a folder of notes, and merge that into a vault."""
