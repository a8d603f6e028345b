"""Talking to a model server, in either API."""
