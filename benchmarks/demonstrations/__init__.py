"""The grading paper's Table 2, and its method's speed: `docs/reference/demonstrations.md`."""
