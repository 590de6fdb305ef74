"""Measurements of accuracy and speed. `docs/internals/benchmarks.md` says how to run them."""
