"""What an entity's concept says about the label, learnt from the job's own texts."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from fewmark_worker.arrays import Floats
from fewmark_worker.classification.core.knowledge import Fact, Mention
from fewmark_worker.classification.mixture import constants

_MOST_CONCEPTS = 2000
_ENTITIES_OF_A_CLASS = 4
_RATIO_WORTH_NAMING = 1.5


def commonest(mentions: Sequence[Sequence[Mention]]) -> tuple[str, ...]:
    """The concepts to learn about. One that only renames a common noun adds nothing to the word."""
    entities = defaultdict(list)
    for mention in chain.from_iterable(mentions):
        for concept in mention.concepts:
            entities[concept].append(mention.entity if mention.source == "base" else "")
    useful = (
        concept
        for concept, own in entities.items()
        if len(set(map(str.lower, own))) >= _ENTITIES_OF_A_CLASS or not any(map(str.islower, own))
    )
    return tuple(sorted(useful, key=lambda concept: -len(entities[concept]))[:_MOST_CONCEPTS])


class ConceptMentions:
    """The concepts that some texts may be about.

    A concept's likelihood ratio for a label is how many times likelier it makes that label. An
    entity with several concepts has the mean of their ratios, so the rest of the text, by favouring
    a label, also settles which concept is meant.
    """

    def __init__(self, mentions: Sequence[Sequence[Mention]], concepts: Sequence[str]) -> None:
        self._columns = {concept: column for column, concept in enumerate(concepts)}
        self._mentions = [[m for m in own if self._known(m)] for own in mentions]
        flat = [self._known(mention) for own in self._mentions for mention in own]
        self._shares = _means([[self._columns[c] for c in own] for own in flat], len(concepts))
        places = iter(range(len(flat)))
        self._of_texts = _means([[next(places) for _ in own] for own in self._mentions], len(flat))

    def ratios(self, chances: Floats, concept_priors: Floats) -> Floats:
        """By concept and label. `concept_priors` is what a concept's name alone suggests."""
        usual = chances.mean(0) + 1e-6
        guess = concept_priors * usual / (concept_priors @ usual)[:, None]
        counts = self._shares.T @ (self._of_texts.T @ chances) + constants.PRIOR_MENTIONS * guess
        return np.asarray(counts / counts.sum(1, keepdims=True) / usual + 1e-3, np.float32)

    def scores(self, ratios: Floats) -> Floats:
        return np.asarray(self._of_texts @ np.log(self._shares @ ratios))

    def facts(self, text: int, ratios: Floats, label: int) -> list[Fact]:
        """The entities that counted for the label, the weightiest first."""
        found = []
        for mention in self._mentions[text]:
            concepts = self._known(mention)
            own = ratios[[self._columns[concept] for concept in concepts], label]
            if own.mean() >= _RATIO_WORTH_NAMING:
                found.append((own.mean(), Fact(mention, concepts[own.argmax()])))
        return [fact for _, fact in sorted(found, key=lambda pair: -pair[0])]

    def _known(self, mention: Mention) -> list[str]:
        return [concept for concept in mention.concepts if concept in self._columns]


def _means(rows: list[list[int]], width: int) -> csr_array:
    """The matrix that takes the mean of each row's columns."""
    shares = np.array([1 / len(row) for row in rows for _ in row], np.float32)
    columns = np.array([column for row in rows for column in row], np.int32)
    return csr_array((shares, columns, np.cumsum([0, *map(len, rows)])), (len(rows), width))
