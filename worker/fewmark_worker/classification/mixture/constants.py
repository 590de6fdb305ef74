"""The default method's tuned constants, and what each trades.

All were set on parts of THUCNews, TNEWS, AG News and Banking77, at 0, 2 and 8 examples a label.
"""

MOST_TEXTS = MOST_EXAMPLES = 4000  # A larger pool is more accurate, and slower to fit.
AXES, GAUSSIAN_AXES = 256, 128  # More keep finer distinctions, and fit more noise.
WORDS_WEIGHT = {"zh": 4.0, "en": 0.3}  # Words against vectors, which are weaker in Chinese.
PROMPT_WEIGHTS = (1.5, 3.0)  # A prompt's masks and its text, against a sentence encoder's 1.

GUESS_WEIGHT, GAUSSIAN_WEIGHT = 1.5, 0.4  # Names and examples, against the batch's own groups.
EXAMPLE_SCORE = 3.5  # An example's worth in the first guess, in standard deviations of a name.
RIDGE, INTERCEPT_RIDGE = 0.5, 10.0  # More trusts the names; less, the examples.
EXAMPLE_WEIGHT = 5.0  # In unlabelled texts. More holds a Gaussian to its few examples.
NEIGHBOURS_SHARE = 0.55  # More evens out errors, and blurs close labels.
SHARPNESS = 1.5  # More parts the labels faster, and entrenches early mistakes.
FIRST_ROUNDS, FREE_ROUNDS, LAST_ROUNDS = 3, 12, 6  # More fit closer, and drift from the names.
SHARE_NOISE = 0.18  # The variance of log shares found by chance. More hides a mild skew.
FEW_TEXTS, SOME_TEXTS, MANY_EXAMPLES = 2.0, 10.0, 16.0  # By label, for half of full credibility.
PRIOR_MENTIONS = 5.0  # More trusts a concept's name; less, its few mentions.

# How well names fit the examples. A higher FULL_APTNESS drops jargon sooner, and good names too.
USUAL_APTNESS, APTNESS_SPREAD, FULL_APTNESS = 0.75, 0.45, 0.6
# The prior curve of confidence. A steeper one leaves more automatic, and more of that wrong.
SLOPE_WITHOUT_EXAMPLES, SLOPE_FROM_EXAMPLES, SOME_EXAMPLES = 0.32, 0.76, 8
CLEAN_NEIGHBOURHOOD = 0.85  # Where fewer neighbours agree, the curve flattens.
FEW_LABELS, FEW_EXAMPLES, UNCHECKED_LOG_ODDS = 3, 4, 4.0  # With so few, nothing is automatic.
CURVE_SPREAD = 0.15  # More follows the held-out examples, and their noise.

# The quick model. Each step that lets it settle more texts saves time and costs accuracy.
QUICK_RIDGE = 0.6
FEWEST_TEXTS = 2000  # With fewer it would settle too little to pay, and could not be checked.
MOST_DISAGREEMENT = 0.03  # With the full model, which is wrong about as often on those texts.
LEAST_KNOWN = 0.75  # Of a text's words. It is blind to the others, which may be the topic.
