"""Made-up texts on four topics, for the classifier."""

from itertools import product

from fewmark_shared.records import Label, LabelSet, Text

THINGS = {
    "food": ["pizza", "soup", "bread", "cheese", "salad", "noodles", "cake", "rice"],
    "animals": ["tiger", "horse", "rabbit", "wolf", "elephant", "zebra", "monkey", "fox"],
    "vehicles": ["truck", "bus", "bicycle", "car", "train", "van", "tractor", "scooter"],
    "music": ["guitar", "piano", "violin", "song", "drums", "choir", "melody", "trumpet"],
}
TRUTH = {
    Text(f"{first} and {second}"): label
    for label, things in THINGS.items()
    for first, second in product(things, things[:5])
}
LABELS = LabelSet(tuple(map(Label, THINGS)))


def accuracy(results, truth):
    return sum(results[text].label == truth[text] for text in truth) / len(truth)


def kinds(result):
    return {type(fact) for fact in result.evidence}
