"""The note format: pure functions from text to text."""
