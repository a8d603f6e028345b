"""Making a folder a vault."""
