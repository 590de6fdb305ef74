"""Hold back a prompt method's labels for texts that are of no listed kind.

Texts are compared by the pretrained network: fine-tuning draws the examples together, and would
make every other text look far from them.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec
import numpy as np
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from fewmark_shared.records import Labelling, Text
from fewmark_worker.arrays import Floats, Integers
from fewmark_worker.classification.core.masked_lm import MaskedLM
from fewmark_worker.classification.core.neighbours import AXES, NeighbourIndex, fingerprints
from fewmark_worker.classification.core.novelty import Known, Novelty
from fewmark_worker.classification.core.templates import PromptTemplate

_PLAIN = PromptTemplate.parse("[x] [mask]")


@dataclass(frozen=True)
class NoveltyFilter:
    """`centre` and `axes` are the mean and the principal axes of the texts in the `index`."""

    centre: Floats
    axes: Floats
    index: NeighbourIndex
    novelty: Novelty

    @classmethod
    def learnt(
        cls, lm: MaskedLM, examples: Sequence[Text], batch: Sequence[Text], labels: Integers
    ) -> "NoveltyFilter":
        """`labels` has those of the examples, then those predicted for the batch."""
        texts = [*examples, *batch]
        states = lm.encode([text.text for text in texts], _PLAIN, 1)[1]
        centre = states.mean(0)
        axes = randomized_svd(normalize(states - centre), AXES, random_state=0)[2].T
        places = normalize(states - centre) @ axes
        index = NeighbourIndex(normalize(places), fingerprints(texts))
        graph, taught = index.graph(), np.arange(len(texts)) < len(examples)
        similarities, none = index.similarity(places, graph), np.zeros_like(taught)
        known = Known(labels, taught, none, none, np.zeros_like(labels))
        return cls(centre, axes, index, Novelty.of(graph, index.points, similarities, known))

    def checked(
        self, lm: MaskedLM, results: dict[Text, Labelling], threshold: float
    ) -> dict[Text, Labelling]:
        """Only automatic results are checked, as each takes a second pass through the network."""
        if not (texts := [text for text, result in results.items() if not result.review]):
            return results
        states = lm.encode([text.text for text in texts], _PLAIN, 1)[1]
        places, checked = normalize(states - self.centre) @ self.axes, dict(results)
        nearest = self.index.nearest(places, fingerprints(texts))
        _, listed, doubts = self.novelty.judge(nearest, self.index.similarity(places, nearest))
        for text, chance, doubt in zip(texts, listed.tolist(), doubts, strict=True):
            confidence, evidence = results[text].confidence * chance, results[text].evidence
            checked[text] = msgspec.structs.replace(
                results[text],
                confidence=confidence,
                review=doubt is not None or confidence < threshold,
                evidence=(*evidence, doubt) if doubt else evidence,
            )
        return checked
