"""Inference: retrieve the demonstrations, build the prompts and read the model's marks."""

from collections.abc import Iterator, Sequence

import torch
from transformers import AutoModelForCausalLM

from fewmark_shared.evidence import Evidence
from fewmark_shared.evidence.demonstrations import (
    AlteredDemonstration,
    Demonstration,
    LanguageModelMark,
    ReferenceCut,
)
from fewmark_shared.evidence.general import Cut
from fewmark_shared.records import Point, Question
from fewmark_worker.arrays import Floats
from fewmark_worker.grading.demonstrations.augmentation import reference_of
from fewmark_worker.grading.demonstrations.labels import LabelToken, Scale, best_marks
from fewmark_worker.grading.demonstrations.scorer import Scorer
from fewmark_worker.grading.demonstrations.selection import DemonstrationPool
from fewmark_worker.grading.demonstrations.state import MARKUP, NETWORK, POOL, DemonstrationState
from fewmark_worker.grading.demonstrations.template import MarkingTemplate, Prompt
from fewmark_worker.grading.policy import Prediction
from fewmark_worker.runtime.adapters import tuned, warm_network
from fewmark_worker.runtime.encoder import Encoder
from fewmark_worker.runtime.models import Models


class Predictor:
    def __init__(self, state: DemonstrationState, models: Models) -> None:
        base = warm_network(models, AutoModelForCausalLM, state.lm)
        self._template = MarkingTemplate(models.tokenizer(state.lm), base, with_markup=state.markup)
        network = tuned(base, state.lora_rank, state.arrays, NETWORK)
        self.scorer = Scorer(network, self._template, state.arrays[MARKUP])
        self._encoder = Encoder.warm(models, state.encoder)
        self._pool = DemonstrationPool(state.pool, state.arrays[POOL])

    def prompts(
        self, question: Question, scales: Sequence[Scale], answers: Sequence[str]
    ) -> list[list[Prompt]]:
        """By answer, then by point."""
        nearest = self._pool.nearest(self._encoder.encode(answers).vectors)
        return [
            [
                self._template.prompt(answer, examples, reference_of(question, point), scale.labels)
                for point, scale in zip(question.points, scales, strict=True)
            ]
            for answer, examples in zip(answers, nearest, strict=True)
        ]

    def predict(
        self, question: Question, scales: Sequence[Scale], answers: Sequence[str]
    ) -> dict[str, Prediction]:
        """The confidence of each is the model's own, uncalibrated."""
        if not answers:
            return {}
        prompts = self.prompts(question, scales, answers)
        with torch.inference_mode():
            logits = self.scorer([prompt.tokens for row in prompts for prompt in row])
        by_point = logits.double().view(len(answers), -1, len(LabelToken)).numpy()
        marks, sureness = best_marks(scales, by_point)
        chances = zip(*(s.chances(by_point[:, n]) for n, s in enumerate(scales)), strict=True)
        rows = zip(prompts, marks.tolist(), chances, sureness.tolist(), strict=True)
        return {a: _prediction(question.points, *row) for a, row in zip(answers, rows, strict=True)}


def _prediction(
    points: Sequence[Point],
    prompts: Sequence[Prompt],
    marks: Sequence[float],
    chances: Sequence[Floats],
    sureness: float,
) -> Prediction:
    cuts: list[Evidence] = [Cut()] if any(prompt.answer_cut for prompt in prompts) else []
    cuts += [ReferenceCut()] if any(prompt.reference_cut for prompt in prompts) else []
    verdicts = [
        LanguageModelMark(mark, point.max_score, point=point.name if len(points) > 1 else "")
        for point, mark in zip(points, marks, strict=True)
    ]
    shown = dict.fromkeys(fact for prompt in prompts for fact in _cited(prompt))
    return Prediction(marks, chances, sureness, (*verdicts, *shown), unread=cuts)


def _cited(prompt: Prompt) -> Iterator[Evidence]:
    for shown in prompt.demonstrations:
        if shown.altered:
            yield AlteredDemonstration(shown.sample, shown.question)
        else:
            yield Demonstration(shown.sample, shown.question, shown.score, shown.max_score)
