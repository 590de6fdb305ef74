"""How well each label's name fits a text, on one scale for all views."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fewmark_shared.records import Label
from fewmark_worker.arrays import Flags, Floats

_CODE = re.compile(r"(?<![a-z])[a-z](?![a-z])|[\W\d_]")


@dataclass(frozen=True)
class NameScaler:
    """`usual` is each view's mean score for each label, and `scales` give standard units."""

    usual: Floats
    scales: Floats

    @classmethod
    def of(cls, fits: Sequence[Floats], real: Flags, labels: Sequence[Label]) -> "NameScaler":
        """`fits` are the pool's. Those of its `real` texts set the scale, if there are any."""
        centred = _across_labels(fits)
        usual = centred.mean(1)
        apart = (centred - usual[:, None])[:, real if real.any() else ~real]
        scales = 1 / np.maximum(apart.std(axis=(1, 2)), 1e-6)
        scales /= max(np.tensordot(scales, apart, 1).std(), 1e-6)
        return cls(usual, scales * _mean_something(labels))

    def trusted(self, share: float) -> "NameScaler":
        return replace(self, scales=self.scales * share)

    def each(self, fits: Sequence[Floats]) -> Floats:
        """By view, text and label."""
        return np.asarray((_across_labels(fits) - self.usual[:, None]) * self.scales[:, None, None])


def _across_labels(fits: Sequence[Floats]) -> Floats:
    return np.asarray(np.stack(fits) - np.mean(fits, axis=2, keepdims=True))


def _mean_something(labels: Sequence[Label]) -> bool:
    """False for labels such as `class 1` and `class 2`, or `A` and `B`, with nothing more."""
    said = (" ".join([label.name, *label.words, label.description]) for label in labels)
    return len({_CODE.sub("", words.lower()) for words in said}) > 1
