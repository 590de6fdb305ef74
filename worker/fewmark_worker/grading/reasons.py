"""The evidence for a mark: the arithmetic, the reference's key words and the nearest samples."""

from collections.abc import Sequence
from functools import partial
from itertools import chain

import numpy as np

from fewmark_shared.evidence import Evidence
from fewmark_shared.evidence.grading import LikeSamples
from fewmark_worker.grading.features import Features
from fewmark_worker.grading.keywords import Keywords
from fewmark_worker.grading.learnt import Learnt
from fewmark_worker.grading.reader import Reader, Reading
from fewmark_worker.grading.scale import given_marks
from fewmark_worker.grading.verdicts import PointVerdict

_CITED = 3


class Reasons:
    def __init__(self, learnt: Learnt, features: Features | None, reader: Reader) -> None:
        self._points, self._samples = learnt.question.points, learnt.studied
        self._names = [point.name if len(self._points) > 1 else "" for point in self._points]
        given = given_marks(learnt.question, self._samples)
        self._marks_by_point = [None if np.isnan(m).any() else m.tolist() for m in given.T]
        self._keywords = []
        if features:
            profiles = features.profile.points
            for point, name, profile in zip(self._points, self._names, profiles, strict=True):
                weigh = partial(features.lexicon.importance, telling=profile.telling)
                references = [reader.read(reference) for reference in point.references]
                self._keywords.append(Keywords(references, weigh, name))

    def of(self, reading: Reading, verdicts: Sequence[PointVerdict]) -> list[Evidence]:
        """Samples are cited with the marks that people gave: by point, or else their totals."""
        reasons: list[Evidence] = []
        by_total = []
        for point, verdict in enumerate(verdicts):
            check, marks = reading.checks[point], self._marks_by_point[point]
            reasons += check.evidence
            if verdict.ruling.confidence is not None:
                continue
            if check.prose and self._keywords:
                full_marks = verdict.mark == self._points[point].max_score
                reasons += self._keywords[point].compare(reading.text, full_marks=full_marks)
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
