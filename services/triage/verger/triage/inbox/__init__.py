"""The inbox: what agents propose, and what people decide about it."""
