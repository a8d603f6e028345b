"""Talking to a model server, in each of its APIs."""
