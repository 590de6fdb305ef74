"""A stored version of a prompt method, and the results that it gives."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec
import numpy as np

from fewmark_shared.evidence import Evidence
from fewmark_shared.evidence import classification as said
from fewmark_shared.evidence.general import Blank, Cut
from fewmark_shared.records import Labelling, LabelSet, Text
from fewmark_worker.artifacts import Artifact, unpack
from fewmark_worker.calibration import LogisticCurve
from fewmark_worker.classification.core.knowledge import Fact
from fewmark_worker.classification.core.legibility import Alphabet, illegible
from fewmark_worker.classification.core.masked_lm import MaskedLM
from fewmark_worker.classification.core.scores import best_log_odds, margins
from fewmark_worker.classification.core.templates import written_out
from fewmark_worker.classification.core.words import word_spans
from fewmark_worker.classification.prompting import constants
from fewmark_worker.classification.prompting.classifier import (
    Predictions,
    PromptClassifier,
    PromptConfig,
    PromptInput,
)
from fewmark_worker.classification.prompting.screening import NoveltyFilter
from fewmark_worker.classification.prompting.weights import Weights
from fewmark_worker.method import Context
from fewmark_worker.runtime.models import Models

METHOD = "prompting"

_TEXTS_AT_ONCE = 2048
_LABEL_WORDS_SHOWN = 3


class PromptState(msgspec.Struct, frozen=True):
    """All that a version of a prompt method holds, and how that turns scores into results."""

    config: PromptConfig
    weights: Weights
    curve: LogisticCurve
    threshold: float
    novelty_filter: NoveltyFilter | None

    def clear_results(
        self, classifier: PromptClassifier, predictions: Predictions, models: Models
    ) -> dict[Text, Labelling]:
        """The results, less any that are so close that int8 may have decided them."""
        close = models.int8 & (margins(predictions.scores) < constants.CLOSE * self.curve.unit)
        results = zip(
            predictions.inputs, self.labellings(classifier, predictions), close, strict=True
        )
        return {row.text: result for row, result, unsure in results if not unsure}

    def screened(self, results: dict[Text, Labelling], models: Models) -> dict[Text, Labelling]:
        """The results, with those for illegible texts and for unlisted kinds sent to review."""
        config, results = self.config, dict(results)
        alphabets = [Alphabet.warm(models, config.lm)]
        for text, result in results.items():
            if {Blank(), Cut()} & set(result.evidence):
                continue
            if doubt := illegible(text.text, word_spans(text.text), alphabets):
                guess, evidence = result.confidence / len(config.labels), (*result.evidence, doubt)
                results[text] = msgspec.structs.replace(
                    result, confidence=guess, review=True, evidence=evidence
                )
        if self.novelty_filter is None:
            return results
        lm = MaskedLM.warm(models, config.lm)
        return self.novelty_filter.checked(lm, results, self.threshold)

    def labellings(self, classifier: PromptClassifier, predictions: Predictions) -> list[Labelling]:
        config, results = self.config, []
        starts = np.cumsum([0, *map(len, config.words)])
        confidences = self.curve(best_log_odds(predictions.scores))
        for number, row in enumerate(predictions.inputs):
            best, confidence = int(predictions.scores[number].argmax()), float(confidences[number])
            label, words = config.labels[best], config.words[best]
            if not row.text.text.strip():
                results.append(Labelling(label, 1 / len(config.labels), True, (Blank(),)))
                continue
            facts = row.facts or predictions.predicted[number]
            if classifier.variant.template == "concept":
                facts = [
                    Fact(replace(m, source="model"), label) for m in row.mentions[:1] if m.entity
                ]
            evidence = _evidence(classifier, row, facts, label)
            if len(words) > 1:
                ranked = np.argsort(
                    -predictions.word_scores[number, starts[best] : starts[best + 1]]
                )
                evidence.append(
                    said.LabelWords(tuple(words[i] for i in ranked[:_LABEL_WORDS_SHOWN]))
                )
            if row.cloze.cut:
                evidence.append(Cut())
            review = row.cloze.cut or confidence < self.threshold
            entity, concept = (facts[0].mention.entity, facts[0].concept) if facts else ("", "")
            results.append(Labelling(label, confidence, review, tuple(evidence), entity, concept))
        return results


class PromptModel:
    def __init__(self, artifact: Artifact, context: Context) -> None:
        self._state, self._context = unpack(METHOD, artifact, PromptState), context

    def apply(self, subject: LabelSet, texts: Sequence[Text]) -> list[Labelling]:
        found = self._clear_results(texts, self._context)
        if close := [text for text in texts if text not in found]:
            exact = replace(self._context, models=self._context.models.without_int8())
            found |= self._clear_results(close, exact)
        found = self._state.screened(found, self._context.models)
        return [found[text] for text in texts]

    def _clear_results(self, texts: Sequence[Text], context: Context) -> dict[Text, Labelling]:
        classifier = self._state.weights.classifier(self._state.config, context)
        found: dict[Text, Labelling] = {}
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            predictions = classifier.predict(texts[start : start + _TEXTS_AT_ONCE])
            found |= self._state.clear_results(classifier, predictions, context.models)
        return found


def _evidence(
    classifier: PromptClassifier, row: PromptInput, facts: Sequence[Fact], label: str
) -> list[Evidence]:
    prompt = said.FilledPrompt(written_out(row.prompt, label, [fact.concept for fact in facts]))
    if not classifier.variant.probes_apart:
        return [*(fact.evidence for fact in facts), prompt]
    probes = [written_out(classifier.probe_prompt(row.text, f.mention), f.concept) for f in facts]
    return [prompt, *map(said.ConceptProbedApart, probes)]
