"""Find the sentences of a long answer that bear on each point of a rubric."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from fewmark_shared.evidence import Span
from fewmark_shared.options import Pretrained
from fewmark_worker.arrays import Flags, Floats
from fewmark_worker.text.forms import MAX_CHARACTERS

_SENTENCE = re.compile(r"\S.*?(?:[.!?;](?=\s|$)(?<!e\.g\.)(?<!i\.e\.)|[。！？；]+|$)", re.MULTILINE)
_CLAUSE = re.compile(r".{12,}?，(?=.{8})|.+")
"""Chinese joins with commas what English would make several sentences of."""
_MOST_SENTENCES = 100


class SentenceMatching(Struct, frozen=True):
    """It is `learnt_from` if each point is marked by its own sentences, and not just quoted."""

    encoder: Pretrained
    learnt_from: bool


class Passage(NamedTuple):
    """What an answer says on one point, and the `best` sentence to quote, if one stands out."""

    text: str
    vector: Floats
    best: Span | None


def sentences_of(text: str) -> list[Span]:
    """At least one. The last of very many holds all that is left."""
    found = _SENTENCE.finditer(text, 0, MAX_CHARACTERS)
    clauses = (clause for each in found for clause in _CLAUSE.finditer(text, *each.span()))
    spans = [clause.span() for clause in clauses if any(map(str.isalnum, clause[0]))]
    if len(spans) > _MOST_SENTENCES:
        spans[_MOST_SENTENCES - 1 :] = [(spans[_MOST_SENTENCES - 1][0], spans[-1][1])]
    return spans or [(0, min(len(text), MAX_CHARACTERS))]


def passages(
    text: str, spans: Sequence[Span], vectors: Floats, references: Sequence[Floats]
) -> list[Passage]:
    """Each point has its nearest sentence, and those that are nearer to it than to any other.

    So every sentence is read, a contradiction included. A point with no references has them all.
    """
    likeness = np.column_stack([(vectors @ own.T).max(1, initial=-1) for own in references])
    found, has_references = [], np.array([len(own) > 0 for own in references])
    for point, nearest in enumerate(likeness.argmax(0).tolist()):
        taken = (likeness.argmax(1) == point) | (not len(references[point]))
        taken[nearest] = True
        words = "\n".join(text[slice(*spans[each])] for each in np.flatnonzero(taken).tolist())
        vector = vectors[taken].sum(0)
        best = _most_particular(likeness, point, has_references)
        quoted = None if best is None else spans[best]
        found.append(Passage(words, vector / (np.linalg.norm(vector) + 1e-9), quoted))
    return found


def _most_particular(likeness: Floats, point: int, has_references: Flags) -> int | None:
    """Of the sentences that are nearest to this point, the one furthest ahead of the other points.

    The nearest of all is often one that only names the topic, which every reference does too.
    """
    own = np.flatnonzero(likeness.argmax(1) == point)
    if not len(own):
        return None
    others = has_references & (np.arange(len(has_references)) != point)
    usual = likeness[own][:, others].sum(1) / max(1, others.sum())
    return int(own[(likeness[own, point] - usual).argmax()])
