"""The tuned constants of the default grader, and of the screening and policy that both share.

The model's were set on the first six sets of the table in `docs/reference/grading.md`, together,
as were the signals' weights in `lexical/prior.py`. The same table measures the rest, for which no
separate search is recorded. Those of word matching and calibration, and the wording's weights
again, were set with the sets of its table of effort in view too.
"""

# The model.
OFFSET_VARIANCE = 3.0
"""Of a question's strictness. Higher trusts the samples' mean mark over the prior's."""
MERIT_SPREAD = 3.3
"""In units of a marker's noise. Higher takes markers to be more consistent, and is surer."""
PULL_TO_SAMPLES = 0.5
"""How far the cuts move to where the samples' marks put them. Chosen samples are not typical."""
INITIAL_SMOOTHING = 0.6
"""With no samples, the weight of the usual marks in a forecast. Higher is less sure at first."""
ASKED_DISCOUNT = 0.35
"""The worth of a term that the question holds too. Higher rewards repeating the question."""
ROUNDS_ON_TOTALS = 3
"""Passes over the points where markers gave only totals. More share them out better, slower."""
LEAST_RELIABILITY = 0.5
"""Bounds the stretching of expected marks. Lower gives more extreme marks, and more far misses."""
WORTH_OF_EXACTNESS = 0.25
"""Beside agreeing. Without it 9 would beat 10 for a flawless answer, as 9 agrees with 8 too."""
GLUE_DISCOUNT = 0.15
"""The worth of a word such as "the", where words are matched by meaning."""
WHOLE_MARGIN = 3.0
"""The log likelihood by which whole answers must beat their sentences, to mark a rubric by."""

# Matching words by meaning: accuracy against time in the encoder.
FEWEST_TO_MATCH_WORDS = 3
KEY_WORDS = 150
"""The most that are taken from the references, and from the class."""
WORDS_MATCHED = 500
"""Different words of one answer."""

# Calibration: following an exam's marks soon against taking luck for a rule.
CAUTION = 10
"""Confidence learnt from few samples is itself unsure. With this many, aim at half the error."""
WORST = 5
"""No guess is automatic whose own chance of being wrong is above this many times the aim."""
CALIBRATION = {
    "shift": (1.5, 0.3, 0.2),
    "slope": (1.0, 0.25, 0.1),
    "no marks": (0.0, 0.3, 0.2),
    "full marks": (0.0, 0.3, 0.2),
    "part marks": (0.0, 0.3, 0.2),
    "caveat": (-0.5, 0.7, 0.3),
}
"""What each trait of a mark adds to its log odds: as a rule, and how far an exam, and one question
of it, may depart from that. The first two, as they are, change nothing."""
MEASURES_CAVEATS = 10
"""With fewer of an exam's samples to show what a caveat means, every caveat is for review."""
PEERS = 30
"""How many of an exam's questions are read for it, in every fit."""
FOLDS = 4
"""A held-out sample is checked against the samples of the other folds. More are truer, slower."""

# The cascade: accuracy against time in the encoder.
CLEAR_WITHOUT_ENCODER = 0.75
"""The chance of a right mark from which the cheap process decides alone."""
ALL_ENCODED = 1000
"""Up to this many unmarked answers, the encoder reads all: people's time outweighs its seconds."""
ENCODED_FOR_PROFILE = 100
"""Answers that are encoded only to learn what is usual."""
ALWAYS_ENCODED = 500
"""From this many characters on, a text may be too long for the encoder, which alone can tell."""

# The order of review: a better one against time in every fit.
CANDIDATES = 300
"""The answers in review that are weighed against each other, the commonest first."""
PICKS = 40
"""How many of those are put in order. The rest follow, the least sure first."""

# A base version: what it saves in samples against carrying over another standard.
FEWEST_TO_JUDGE_BASE = 5
"""Fewer new samples cannot show that the old ones were marked to another standard."""
BASE_MARGIN = 1.0
"""The log likelihood that old marks must add to be kept. A wrong one passes to all its copies."""
SHARED_SPREAD = 0.2
"""How far past questions may move the prior weights."""

# Overrides: following the markers soon against taking a slip for their rule.
SETTLES_DOUBT = 3
"""With this many samples of a kind that the rules doubt, the samples decide how sure it is."""
SHOWS_WORDING = 5
"""With this many samples whose words the rules could not account for, the model takes such."""
SHOWN_POLICY = 0.95
"""The confidence in a mark for method or a carried error, where all the samples give the same."""
SLIP = 1.5
"""Fewer departures from the rules than this may be a marker's slip."""
LEAST_RULE_WEIGHT = 0.4
"""Below this the rules are set aside."""

# Screening: slips caught against sound marks questioned.
SLIP_RATE = 0.02
"""How often a marker is taken to give a mark that they did not mean."""
WRONG_ROWS = 0.5
"""A mark is doubted once it is expected to make this many rows wrong, its own included."""
FAR = 0.5
"""Marks are very different when this share of the maximum lies between them."""

# The policy: wrong automatic marks against review.
FEWEST_SAMPLES = 5
"""With fewer, only the rules mark automatically."""
SAMPLES_FOR_REASONING = 15
"""With fewer, a class that gives reasons is not marked automatically on its results alone."""
SUSPECT = 0.5
"""The most confidence that is claimed where the scorer's own is known not to hold."""
SAME_PART = 0.98
"""The confidence in the mark for a part whose very words two samples have, marked alike."""
KNOWN_SHARE = 0.5
"""Of a credited answer's own words, this share must be in answers known to earn as much."""
NEAR_COPY = 0.6
"""The share of their words that two answers have in common, to count as nearly the same."""
ESSENTIAL = 0.7
"""A word that this share of the texts use counts as a key word, like those of a reference."""

# Suspecting a key: wrong keys caught against hard questions sent to review. Not tuned on data.
SUSPECT_SHARE = 0.6
"""More than this share of the answers that are not blank must give one wrong result."""
FEWEST_TO_SUSPECT = 5
"""And at least this many."""
SUSPECT_KEY = 0.5
"""The most confidence that is claimed for their marks."""
