"""The texts that a fit learns from, and what people and a judge have said of them."""

import random
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from fewmark_shared.errors import InputError
from fewmark_shared.language import language_of
from fewmark_shared.records import HumanLabel, Label, LabelSet, Text
from fewmark_worker.arrays import Flags, Floats
from fewmark_worker.classification.core.verbalizer import label_words
from fewmark_worker.classification.mixture import constants
from fewmark_worker.classification.mixture.state import PoolState
from fewmark_worker.method import Sample, TrainingSet, carried

Example = Sample[HumanLabel]


@dataclass(frozen=True)
class PoolRows:
    """The pool's `texts`: each label's name, then the unlabelled batch, then the examples.

    A label such as `other` is the `catch_all`, and not among the `labels`: its examples are texts
    that have none. `given` and `judged` are by text and label, and `counts` by text of the batch.
    A `lean` pool is smaller, and is read by the cheaper of the English encoders alone.
    """

    labels: Sequence[Label]
    catch_all: str
    examples: list[Example]
    texts: list[Text]
    given: Flags
    judged: Flags
    is_judged: Flags
    counts: Floats
    of_batch: slice
    of_examples: slice
    lean: bool

    @classmethod
    def of(
        cls,
        training_set: TrainingSet[LabelSet, HumanLabel],
        earlier: PoolState | None,
        seed: int,
        *,
        full: bool,
    ) -> "PoolRows":
        subject = training_set.subject
        if len(subject.labels) < 2:
            raise InputError("classifying needs at least two labels")
        catch_all = subject.catch_all
        labels = [label for label in subject.labels if label.name != catch_all]
        examples = _examples(training_set.samples, earlier, subject, seed)
        taught = {example.text for example in examples}
        unseen = [text for text in training_set.batch if text.text.strip() and text not in taught]
        lean = not (full or subject.multi_label) and _words_say_much(unseen, len(labels))
        batch = unseen[: constants.LEAN_TEXTS if lean else constants.MOST_TEXTS]
        texts = [*map(_as_text, labels), *batch, *(example.text for example in examples)]

        columns = {label.name: column for column, label in enumerate(labels)}
        said = [*columns, *[""] * len(batch), *(example.human.label for example in examples)]
        by_judge = [None] * len(labels) + [*map(training_set.judged.get, texts[len(labels) :])]
        end = len(labels) + len(batch)
        return cls(
            labels,
            catch_all,
            examples,
            texts,
            _flags(map(subject.split, said), columns, len(texts)),
            _flags((subject.split(label or "") for label in by_judge), columns, len(texts)),
            np.array([label is not None for label in by_judge]),
            np.array([training_set.batch[text] for text in batch], float),
            slice(len(labels), end),
            slice(end, None),
            lean,
        )

    def among(self, part: slice) -> Flags:
        flags = np.zeros(len(self.texts), np.bool_)
        flags[part] = True
        return flags

    def trust_in_judge(self, predicted: Flags) -> float:
        """From 0 to 1: its agreement beyond chance (Cohen's kappa) with the people's examples.

        With few of those, it goes by how well it agrees with what was `predicted` without it.
        """
        checked, rest = (self.is_judged & self.among(p) for p in (self.of_examples, self.of_batch))
        usual = constants.JUDGE_OVER_MODEL * _kappa(self.judged[rest], predicted[rest])
        weights = [checked.sum(), constants.EXAMPLES_TO_CHECK_A_JUDGE]
        kappas = _kappa(self.judged[checked], self.given[checked]), min(usual, 1)
        return float(np.clip(np.average(kappas, weights=weights), 0, constants.MOST_TRUST_IN_JUDGE))


def _kappa(first: Flags, second: Flags) -> float:
    if not len(first):
        return 0.0
    ours, theirs = first.mean(0), second.mean(0)
    by_chance = (ours * (1 - theirs) + theirs * (1 - ours)).mean()
    return float(1 - (first != second).mean() / max(by_chance, 1e-9))


def _flags(names: Iterable[Sequence[str]], columns: Mapping[str, int], rows: int) -> Flags:
    flags = np.zeros((rows, len(columns)), np.bool_)
    for row, own in enumerate(names):
        flags[row, [columns[name] for name in own if name in columns]] = True
    return flags


def _words_say_much(batch: Sequence[Text], labels: int) -> bool:
    """In a large batch of longer English texts with few labels, which are also dearest to read."""
    if len(batch) <= constants.MOST_TEXTS or labels > constants.LEAN_LABELS:
        return False
    sample = [text.text for text in islice(batch, constants.LEAN_TEXTS)]
    words = np.median([len(text.split()) for text in sample])
    return bool(words >= constants.LEAN_WORDS) and language_of(sample) == "en"


def _examples(
    samples: Sequence[Example], earlier: PoolState | None, labels: LabelSet, seed: int
) -> list[Example]:
    """This job's and the base version's. If there are too many, the rarest labels keep theirs."""
    older = carried(earlier.examples, samples, lambda example: example.text) if earlier else []
    if earlier and labels.names - {*earlier.labels, earlier.catch_all}:
        # What fitted no label may fit a new one.
        older = [e for e in older if e.human.label not in ("", earlier.catch_all)]
    usable = [
        example
        for example in [*samples, *older]
        if example.text.text.strip() and labels.names >= set(labels.split(example.human.label))
    ]
    random.Random(seed).shuffle(usable)
    counts: Counter[str] = Counter()

    def turn(example: Example) -> int:
        counts[example.human.label] += 1
        return counts[example.human.label]

    return sorted(usable, key=turn)[: constants.MOST_EXAMPLES]


def _as_text(label: Label) -> Text:
    return Text(" ".join([*label_words(label), label.description]).strip() or label.name)
