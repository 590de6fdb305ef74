"""The evidence that goes with a mark."""
