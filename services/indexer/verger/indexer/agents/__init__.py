"""The vault as agents see it: briefly, and with nothing forbidden in it."""
