"""Writes the text that agents read: short, and with nothing hidden in it."""
