"""What tests are built from: tiny models, CSV files, a real deployment. Benchmarks use it too."""
