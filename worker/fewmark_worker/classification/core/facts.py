"""An entity whose concept has been settled, and the evidence that says how."""

from dataclasses import dataclass

from fewmark_shared.evidence import Evidence
from fewmark_shared.evidence import classification as said
from fewmark_worker.classification.core.knowledge import Mention

_OTHERS_SHOWN = 3


@dataclass(frozen=True)
class Fact:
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
