"""Find a text's entities and the concepts that each may have."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from fewmark_shared.errors import ModelError
from fewmark_shared.evidence import Evidence, Span
from fewmark_shared.evidence import classification as said
from fewmark_shared.records import Text
from fewmark_worker.classification.core.words import fold, is_distinctive, name_spans, word_spans
from fewmark_worker.method import Context

Source = Literal["column", "base", "model"]

_MOST_MENTIONS = 3
_MOST_CONCEPTS = 16
_LONGEST_ENTITY = 64
_CHARACTERS_SEARCHED = 2000
_BYTES_AN_ENTITY = 150
_OTHERS_SHOWN = 3


@dataclass(frozen=True)
class Mention:
    """An entity in a text. `source` gave its `concepts`; the model has yet to, if it is named."""

    entity: str
    concepts: tuple[str, ...]
    source: Source
    spans: tuple[Span, ...] = ()


@dataclass(frozen=True)
class Fact:
    """An entity whose concept has been settled."""

    mention: Mention
    concept: str

    @property
    def evidence(self) -> Evidence:
        entity, spans, concept = self.mention.entity, self.mention.spans, self.concept
        if self.mention.source == "model":
            return said.ConceptProbed(entity, concept, spans=spans)
        if not entity:
            return said.ConceptOfText(concept)
        if self.mention.source == "column":
            return said.ConceptFromColumn(entity, concept, spans=spans)
        if others := tuple(other for other in self.mention.concepts if other != concept):
            return said.ConceptFromContext(entity, concept, others[:_OTHERS_SHOWN], spans=spans)
        return said.ConceptFromKnowledge(entity, concept, spans=spans)


class KnowledgeBase:
    """An entity can only start and end where a word does, so a hash table finds them all."""

    def __init__(self, pairs: Iterable[tuple[str, str]] = ()) -> None:
        self._concepts: dict[str, tuple[str, ...]] = {}
        shared: dict[tuple[str, ...], tuple[str, ...]] = {}
        for entity, concept in pairs:
            key = fold(entity)
            concepts = tuple(sorted({*self._concepts.get(key, ()), sys.intern(concept)}))
            self._concepts[key] = shared.setdefault(concepts, concepts[:_MOST_CONCEPTS])
        self._longest = min(max(map(len, self._concepts), default=0), _LONGEST_ENTITY)

    @classmethod
    def warm(cls, context: Context, content_hash: str | None) -> "KnowledgeBase":
        """The base that a version was made with, which is empty if it had none."""
        if content_hash is None:
            return cls()
        if (stream := context.knowledge) is None:
            raise ModelError("this model version needs the knowledge base that it was made with")
        return context.models.warm.get(
            (content_hash, cls.__name__),
            lambda: cls(stream()),
            lambda base: len(base) * _BYTES_AN_ENTITY,
        )

    def __len__(self) -> int:
        return len(self._concepts)

    def __iter__(self) -> Iterator[tuple[str, tuple[str, ...]]]:
        return iter(self._concepts.items())

    def mentions(self, text: Text, *, guess: bool = False) -> list[Mention]:
        """The entity in the row's own column, or else the base's best matches, in text order.

        With `guess`, a text without either gives its likeliest name, for the model to probe.
        """
        searched = text.text[:_CHARACTERS_SEARCHED]
        if text.entity:
            start = searched.find(text.entity)
            found = [(text.entity, ((start, start + len(text.entity)),) if start >= 0 else ())]
        else:
            spans = _best(searched, self._matches(searched), _MOST_MENTIONS)
            if not spans and (guess or text.concept):
                spans = _best(searched, name_spans(searched), 1)
            found = [(searched[start:end], ((start, end),)) for start, end in spans]
        if text.concept:
            entity, place = found[0] if found else ("", ())
            return [Mention(entity, (text.concept,), "column", place)]
        known = [(entity, self._concepts.get(fold(entity), ()), place) for entity, place in found]
        return [Mention(e, c, "base" if c else "model", place) for e, c, place in known]

    def _matches(self, text: str) -> Iterator[Span]:
        words = word_spans(text) if self._concepts else []
        for first, (start, _) in enumerate(words):
            for _, end in words[first : first + self._longest]:
                if len(key := fold(text[start:end])) > self._longest:
                    break
                if key in self._concepts:
                    yield start, end


def _best(text: str, spans: Iterable[Span], most: int) -> list[Span]:
    """Distinct entities that do not overlap: names before common nouns, and the longest first."""
    whole: list[Span] = []
    for start, end in sorted(spans, key=lambda span: (span[0] - span[1], span[0])):
        if is_distinctive(text[start:end]) and all(end <= s or e <= start for s, e in whole):
            whole.append((start, end))
    distinct: dict[str, Span] = {}
    for start, end in sorted(whole, key=lambda span: text[span[0] : span[1]].islower()):
        distinct.setdefault(fold(text[start:end]), (start, end))
    return sorted(list(distinct.values())[:most])
