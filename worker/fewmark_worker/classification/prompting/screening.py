"""Hold back a prompt method's labels for texts that are of no listed kind.

Texts are compared by the pretrained network: fine-tuning draws the examples together, and would
make every other text look far from them.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec
import numpy as np
import torch
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from fewmark_shared.records import Labelling, Text
from fewmark_worker.arrays import Arrays, Floats, Integers, holds, restored, stored
from fewmark_worker.classification.core.masked_lm import Cloze, MaskedLM
from fewmark_worker.classification.core.neighbours import AXES, fingerprints, neighbours
from fewmark_worker.classification.core.novelty import Novelty, similarity
from fewmark_worker.classification.core.templates import PromptTemplate
from fewmark_worker.runtime.batching import read_texts

_PLAIN = PromptTemplate.parse("[x] [mask]")


@dataclass(frozen=True)
class Projection:
    """The principal axes of the pool's texts, and their own points and fingerprints."""

    centre: Floats
    axes: Floats
    points: Floats
    prints: Integers


@dataclass(frozen=True)
class NoveltyFilter:
    projection: Projection
    novelty: Novelty

    @classmethod
    def learnt(
        cls, lm: MaskedLM, examples: Sequence[Text], batch: Sequence[Text], labels: Integers
    ) -> "NoveltyFilter":
        """`labels` has those of the examples, then those predicted for the batch."""
        texts = [*examples, *batch]
        states, prints = _states(lm, texts), fingerprints(texts)
        centre = states.mean(0)
        axes = randomized_svd(normalize(states - centre), AXES, random_state=0)[2].T
        places = normalize(states - centre) @ axes
        points = normalize(places)
        graph = neighbours(points, prints, points, prints)
        taught = np.arange(len(texts)) < len(examples)
        novelty = Novelty.of(
            graph, similarity(places, graph, points), labels, taught, np.zeros_like(taught)
        )
        return cls(Projection(centre, axes, points, prints), novelty)

    @classmethod
    def of(cls, arrays: Arrays) -> "NoveltyFilter | None":
        if not holds(Projection, arrays):
            return None
        return cls(restored(Projection, arrays), restored(Novelty, arrays))

    @property
    def arrays(self) -> Arrays:
        return stored(self.projection) | stored(self.novelty)

    def checked(
        self, lm: MaskedLM, results: dict[Text, Labelling], threshold: float
    ) -> dict[Text, Labelling]:
        """Only automatic results are checked, as each takes a second pass through the network."""
        if not (texts := [text for text, result in results.items() if not result.review]):
            return results
        pool, checked = self.projection, dict(results)
        points = normalize(_states(lm, texts) - pool.centre) @ pool.axes
        nearest = neighbours(points, fingerprints(texts), pool.points, pool.prints)
        similarities = similarity(points, nearest, pool.points)
        listed = self.novelty.listed(nearest, similarities)
        doubts = self.novelty.doubts(listed, similarities)
        for text, chance, doubt in zip(texts, listed.tolist(), doubts, strict=True):
            confidence, evidence = results[text].confidence * chance, results[text].evidence
            checked[text] = msgspec.structs.replace(
                results[text],
                confidence=confidence,
                review=doubt is not None or confidence < threshold,
                evidence=(*evidence, doubt) if doubt else evidence,
            )
        return checked


def _states(lm: MaskedLM, texts: Sequence[Text]) -> Floats:
    def clozes(some: list[str]) -> list[Cloze]:
        return lm.clozes([_PLAIN.fill(text) for text in lm.legible(some)], 1)

    @torch.inference_mode()
    def run(batch: list[Cloze]) -> torch.Tensor:
        return lm.read(batch).over_texts(batch)

    return read_texts([text.text for text in texts], clozes, run)[0]
