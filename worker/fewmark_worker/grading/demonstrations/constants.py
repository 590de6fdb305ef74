"""The constants of the demonstrations method.

Only `CLUSTERS` is the paper's. No search on a data set is recorded for the rest;
`benchmarks/demonstrations/table.py` measures the method with them.
"""

# Training.
EPOCHS = 3
"""More fit the samples better, take longer, and make the model overconfident."""
NEGATIVES = 2
"""Made from each right sample. More teach more kinds of error, and lengthen the training."""
NEGATIVE_WEIGHT = 0.125
"""Made-up errors are far commoner in the examples than among students, so they count less."""
LABEL_SMOOTHING = 2.0
"""Added to each label's count, so that a single sample cannot outweigh the rest."""
CLUSTERS = 50
"""The most demonstrations of one label."""
EXAMPLES_A_CLUSTER = 10
"""Demonstrations are taken out of training, so a small group gives fewer."""

# Holding out: a surer calibration against fewer samples to train on.
ONE_HELD_OUT_IN = 5
"""Of a question's distinct marked answers."""
FEWEST_HELD_OUT, MOST_HELD_OUT = 3, 100
"""With fewer, each of the question's marks goes to review."""
BATCH_READ = 200
"""Unmarked answers that are read to set the threshold. More set it better, and slow the fit."""
