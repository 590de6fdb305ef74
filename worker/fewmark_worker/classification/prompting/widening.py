"""KPT's label words (Hu et al. 2022): widened from the knowledge base, and then refined."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

import torch
from torch import Tensor

from fewmark_worker.classification.core.knowledge import KnowledgeBase, Mention
from fewmark_worker.classification.core.masked_lm import MaskedLM
from fewmark_worker.classification.core.verbalizer import word_vectors
from fewmark_worker.classification.core.words import fold, is_distinctive
from fewmark_worker.classification.prompting import constants

_MOST_CANDIDATES = 2000


def candidates(
    words: Sequence[Sequence[str]], base: KnowledgeBase, mentions: Iterable[Mention]
) -> list[str]:
    """The base's words that are one link from a label word, or that the batch calls up."""
    own = {fold(word) for label in words for word in label}
    met = Counter(word for m in mentions if m.concepts for word in (m.entity, *m.concepts))
    above = (concept for entity, concepts in base if entity in own for concept in concepts)
    below = (entity for entity, concepts in base if not own.isdisjoint(map(fold, concepts)))
    found = [*above, *islice(below, _MOST_CANDIDATES), *dict(met.most_common(_MOST_CANDIDATES))]
    return sorted({fold(word) for word in found if is_distinctive(word)} - own)


def refined(
    lm: MaskedLM, words: Sequence[Sequence[str]], pool: Sequence[str], states: Tensor, width: int
) -> list[tuple[str, ...]]:
    """Add to each label's words the best of `pool`, judged by the mask `states` of some texts.

    A word must fit the masks. Frequency refinement drops the half that the model finds least
    likely, and relevance refinement gives a word to the label whose name rises and falls with it.
    """
    pool = [word for word, tokens in zip(pool, lm.spell(pool), strict=True) if len(tokens) <= width]
    if not pool:
        return [tuple(own) for own in words]
    vectors, biases = word_vectors(lm, [*(own[0] for own in words), *pool], width)
    scores = states @ vectors.T + biases
    prior = scores[:, len(words) :].mean(0)
    scores -= scores.mean(1, keepdim=True)
    profiles = torch.nn.functional.normalize(scores - scores.mean(0), dim=0)
    relevance, owner = (profiles[:, : len(words)].T @ profiles[:, len(words) :]).max(0)
    kept = (prior >= prior.median()) & (relevance >= constants.LEAST_RELEVANCE)
    ranked = [i for i in relevance.argsort(descending=True, stable=True).tolist() if kept[i]]
    return [
        (*own, *[pool[i] for i in ranked if owner[i] == label][: constants.MOST_ADDED])
        for label, own in enumerate(words)
    ]
