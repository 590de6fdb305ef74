"""The evidence for a mark: the checks, the points met and missed, and the nearest samples."""

from collections.abc import Sequence
from functools import partial
from itertools import chain

import numpy as np
from msgspec.structs import replace

from fewmark_shared.evidence import Evidence, Span
from fewmark_shared.evidence.grading import (
    EarnedBy,
    LikeMarkedAnswers,
    LikeSamples,
    PointMet,
    PointMissed,
    PointPartlyMet,
    SameAsSample,
)
from fewmark_worker.grading.answers import AnswerParser, ParsedAnswer
from fewmark_worker.grading.gaussian.explaining.keywords import Keywords
from fewmark_worker.grading.gaussian.forecaster import Forecaster
from fewmark_worker.grading.gaussian.state import GraderState
from fewmark_worker.grading.overrides import RuleMark
from fewmark_worker.grading.policy import PendingMark
from fewmark_worker.grading.scale import given_marks

_CITED = 3
_QUOTED = 200


class Reasons:
    def __init__(
        self, state: GraderState, forecaster: Forecaster | None, parser: AnswerParser
    ) -> None:
        self._points, self._samples = state.question.points, state.studied
        self._names = [point.name if len(self._points) > 1 else "" for point in self._points]
        self._expected = [_shortened("".join(point.references[:1])) for point in self._points]
        given = given_marks(state.question, self._samples)
        self._marks_by_point = [None if np.isnan(m).any() else m.tolist() for m in given.T]
        self._with_known_points = {
            sample.id
            for sample, own in zip(self._samples, given, strict=True)
            if sample.score in (0, state.question.max_score) or not np.isnan(own).any()
        }
        self._keywords = []
        if forecaster:
            statistics = forecaster.features.statistics
            profiles = forecaster.features.profile.points
            for point, name, profile in zip(self._points, self._names, profiles, strict=True):
                weigh = partial(statistics.importance, discrimination=profile.discrimination)
                references = [parser.parse(reference) for reference in point.references]
                self._keywords.append(Keywords(references, weigh, name))

    def of(
        self,
        parsed: ParsedAnswer,
        marks: Sequence[float],
        rule_marks: Sequence[RuleMark],
        nearest: Sequence[Sequence[int]],
    ) -> list[Evidence]:
        """Samples are cited with the marks that people gave: by point, or else their totals."""
        reasons: list[Evidence] = []
        by_total = []
        for point, check in enumerate(parsed.checks):
            by_model = rule_marks[point].confidence is None and bool(nearest)
            # What a check could not place in a paragraph is mostly the other points' words.
            if not (by_model and check.prose and parsed.passages):
                reasons += check.evidence
            if not by_model:
                continue
            if check.prose:
                reasons += self._verdict(parsed, point, marks[point])
                full_marks = marks[point] == self._points[point].max_score
                if not parsed.passages:
                    reasons += self._keywords[point].compare(parsed.text, full_marks=full_marks)
            if (given := self._marks_by_point[point]) is None:
                by_total.append(nearest[point])
            elif nearest[point]:
                scores = tuple(given[sample] for sample in nearest[point])
                ids = tuple(self._samples[sample].id for sample in nearest[point])
                reasons.append(LikeSamples(ids, scores, point=self._names[point]))
        ranked = dict.fromkeys(chain.from_iterable(zip(*by_total, strict=True)))
        if cited := [self._samples[sample] for sample in ranked][:_CITED]:
            ids, scores = zip(*((sample.id, sample.score) for sample in cited), strict=True)
            reasons.insert(0, LikeSamples(ids, scores))
        return reasons

    def for_copy(self, parsed: ParsedAnswer, pending: PendingMark) -> PendingMark:
        """A student is not shown the sample that they copy, so they are told what its mark means.

        Not where only a guess says which points a total is made of.
        """
        mark = pending.mark
        copied = next((fact for fact in mark.evidence if isinstance(fact, SameAsSample)), None)
        if mark.review or not copied or copied.id not in self._with_known_points:
            return pending
        reasons: list[Evidence] = []
        by_point = zip(self._points, parsed.checks, mark.points or [mark.score], strict=True)
        for place, (point, check, score) in enumerate(by_point):
            if check.prose:
                reasons += self._verdict(parsed, place, score)
            elif not check.needs_review and check.share == score / point.max_score:
                reasons += check.evidence
        return pending._replace(mark=replace(mark, evidence=(*mark.evidence, *reasons)))

    def _verdict(self, parsed: ParsedAnswer, place: int, mark: float) -> list[Evidence]:
        """Whether the point is met and, where there are several, by which words of the answer."""
        point, name = self._points[place], self._names[place]
        if not point.references:
            return [LikeMarkedAnswers(mark, point=name)] if self._samples else []
        if not mark:
            return [PointMissed(self._expected[place], point=name)]
        verdict: Evidence = PointMet(point=name)
        if mark < point.max_score:
            verdict = PointPartlyMet(self._expected[place], point=name)
        if not name or not (span := _earning(parsed, place)):
            return [verdict]
        return [verdict, EarnedBy(_shortened(parsed.text[slice(*span)]), point=name, spans=(span,))]


def _earning(parsed: ParsedAnswer, point: int) -> Span | None:
    if parsed.passages:
        return parsed.passages[point].best
    piece = parsed.pieces[point].strip()
    start = parsed.text.find(piece)
    return (start, start + len(piece)) if piece and piece != parsed.text.strip() else None


def _shortened(text: str) -> str:
    plain = " ".join(text[: 2 * _QUOTED].split())
    return plain if len(plain) <= _QUOTED else f"{plain[:_QUOTED]}…"
