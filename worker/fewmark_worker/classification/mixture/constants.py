"""The default method's tuned constants, and what each trades.

All were set on parts of THUCNews, TNEWS, AG News and Banking77, at 0, 2 and 8 examples a label.
"""

MOST_TEXTS = MOST_EXAMPLES = 4000  # A larger pool is more accurate, and slower to fit.
# A lean pool: its texts, the most labels, and the fewest words in a middling text. With more
# labels or fewer words, the dearer English encoder is worth several points.
LEAN_TEXTS, LEAN_LABELS, LEAN_WORDS = 2000, 10, 25
AXES, GAUSSIAN_AXES = 256, 128  # More keep finer distinctions, and fit more noise.
# Words against vectors, which are weaker in Chinese. In a mixed batch, words part the languages.
WORDS_WEIGHT = {"zh": 4.0, "en": 0.3, "mixed": 0.05}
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
LEAN_SLOPE = 1.55  # A lean pool gives smaller log odds for the same accuracy. Set on AG News.
CURVE_SPREAD = 0.15  # More follows the held-out examples, and their noise.

LEAST_LISTED = 0.5  # With a lower chance of being of a listed kind, a text gets no label.
CAUTION_IN_NONE = 2  # The power of that chance. The examples may be no fair sample of their labels.
GROUP_LIKENESS = 0.25  # The mean cosine within a group. More splits a missing label into topics.
FEWEST_IN_A_GROUP, SMALLEST_GROUP, MOST_GROUPS = 5, 0.004, 30  # The second is a share of the pool.
MOST_PICKS, MOST_CANDIDATES = 300, 1500  # More candidates pick better, at the square of the time.

# A judge's worth. It agrees less with the model than with the truth, as it gets the hard texts.
JUDGE_OVER_MODEL, EXAMPLES_TO_CHECK_A_JUDGE, MOST_TRUST_IN_JUDGE = 1.3, 8, 0.9
TRUSTED_JUDGE = 0.5  # From this trust on, its word counts on whether a text fits any label.

# Several labels a text. These were set on NLU++ alone.
MULTI_RIDGE = 0.3
MOST_TERMS_READ = 2000  # Each is encoded, to see which labels' names it fits.
# The priors of the bias, the name's fit to the text and to a word, and the two ridge regressions.
MULTI_PRIOR, MULTI_SPREAD = (-2.0, 1.5, 0.5, 4.0, 4.0), (1.5, 0.7, 0.5, 3.0, 3.0)
LEAST_CHANCE = 0.4  # Less finds more of a text's labels, and gives more that it lacks.
# The curve of confidence starts this much lower, and half as much with so many examples.
MULTI_CAUTION, MULTI_EXAMPLES, MULTI_CURVE_SPREAD = 1.0, 20, 0.3

# The quick model. Each step that lets it settle more texts saves time and costs accuracy.
QUICK_RIDGE, QUICK_TOPICS, TOPICS_WEIGHT = 0.8, 100, 0.5
BAYES_ROUNDS, BAYES_SMOOTHING = 4, 0.03
FEWEST_TEXTS = 2000  # With fewer it would settle too little to pay, and could not be checked.
# With the full model, which is wrong about as often on those texts. Where the pool is lean, the
# words are as often right as the full model is, so more costs nothing.
MOST_DISAGREEMENT, LEAN_DISAGREEMENT = 0.025, 0.04
LEAST_KNOWN = 0.75  # Of a text's words. It is blind to the others, which may be the topic.
