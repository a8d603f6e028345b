"""Authenticates, and turns HTTP into bus requests. It holds no vault logic."""
