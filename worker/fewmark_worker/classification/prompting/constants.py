"""The prompt methods' tuned constants, and what each trades.

They were tried on the THUCNews headlines of `benchmarks/prompting/`.
"""

from fewmark_worker.calibration import LogisticCurve

SUPPORT = 200  # Texts that calibrate the words and set the threshold, as in KPT. More take longer.
MOST_CONCEPTS = 64  # To probe among. More are more exact, and more often mistaken.
MOST_ADDED, LEAST_RELEVANCE = 8, 0.5  # KPT's words for a label. More cover more, and overlap.
BATCH_SIZE, EXAMPLES_SEEN, EPOCHS = 8, 2000, (3, 10)  # Longer training fits closer, and overfits.
ALWAYS_TAUGHT, HOLD_OUT_EVERY = 8, 4  # By label. What is held out calibrates, and teaches nothing.

# It tops out at 0.79, so that nothing is automatic until unseen examples have earned it.
PRIOR_CURVE = LogisticCurve(intercept=-0.7, slope=2.0, ceiling=1.0)
CURVE_SPREAD = 1.5  # More follows the held-out examples, and their noise.
UNIT_QUANTILE, LEAST_UNIT = 0.8, 3.0  # Of log odds. A larger unit makes fewer texts count as sure.
CLOSE = 0.06  # About what int8 moves a score by, in those units. Closer calls are run again.
