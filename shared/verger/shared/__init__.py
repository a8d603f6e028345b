"""What the services have in common: the note format, the messages, the bus and the settings."""
