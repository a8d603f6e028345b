"""What search, recall and related answer."""
