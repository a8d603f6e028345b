"""Telling people, through Apprise, that something waits for them or has failed."""
