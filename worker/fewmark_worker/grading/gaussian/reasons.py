"""The evidence for a mark: the arithmetic, the reference's key words and the nearest samples."""

from collections.abc import Sequence
from functools import partial
from itertools import chain

import numpy as np

from fewmark_shared.evidence import Evidence
from fewmark_shared.evidence.grading import LikeSamples
from fewmark_worker.grading.answers import AnswerParser, ParsedAnswer
from fewmark_worker.grading.gaussian.keywords import Keywords
from fewmark_worker.grading.gaussian.state import GraderState
from fewmark_worker.grading.gaussian.verdicts import PointVerdict
from fewmark_worker.grading.lexical.features import LexicalFeatures
from fewmark_worker.grading.scale import given_marks

_CITED = 3


class Reasons:
    def __init__(
        self, state: GraderState, features: LexicalFeatures | None, parser: AnswerParser
    ) -> None:
        self._points, self._samples = state.question.points, state.studied
        self._names = [point.name if len(self._points) > 1 else "" for point in self._points]
        given = given_marks(state.question, self._samples)
        self._marks_by_point = [None if np.isnan(m).any() else m.tolist() for m in given.T]
        self._keywords = []
        if features:
            profiles = features.profile.points
            for point, name, profile in zip(self._points, self._names, profiles, strict=True):
                weigh = partial(
                    features.statistics.importance, discrimination=profile.discrimination
                )
                references = [parser.parse(reference) for reference in point.references]
                self._keywords.append(Keywords(references, weigh, name))

    def of(self, parsed: ParsedAnswer, verdicts: Sequence[PointVerdict]) -> list[Evidence]:
        """Samples are cited with the marks that people gave: by point, or else their totals."""
        reasons: list[Evidence] = []
        by_total = []
        for point, verdict in enumerate(verdicts):
            check, marks = parsed.checks[point], self._marks_by_point[point]
            reasons += check.evidence
            if verdict.rule_mark.confidence is not None:
                continue
            if check.prose and self._keywords:
                full_marks = verdict.mark == self._points[point].max_score
                reasons += self._keywords[point].compare(parsed.text, full_marks=full_marks)
            if marks is None:
                by_total.append(verdict.nearest)
            elif verdict.nearest:
                scores = tuple(marks[sample] for sample in verdict.nearest)
                ids = tuple(self._samples[sample].id for sample in verdict.nearest)
                reasons.append(LikeSamples(ids, scores, point=self._names[point]))
        ranked = dict.fromkeys(chain.from_iterable(zip(*by_total, strict=True)))
        if cited := [self._samples[sample] for sample in ranked][:_CITED]:
            ids, scores = zip(*((sample.id, sample.score) for sample in cited), strict=True)
            reasons.insert(0, LikeSamples(ids, scores))
        return reasons
