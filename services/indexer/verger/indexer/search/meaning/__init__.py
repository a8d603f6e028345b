"""Finding passages by what they mean, with an embedding model."""
