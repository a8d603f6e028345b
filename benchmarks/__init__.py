"""Measurements of speed, ranking and fidelity. `python -m benchmarks --help` starts the first."""
