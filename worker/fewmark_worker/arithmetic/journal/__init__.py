"""Read and mark journal entries."""
