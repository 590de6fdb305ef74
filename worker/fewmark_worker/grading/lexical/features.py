"""Turn answers' wording, and the checks' findings, into the inputs of each point's process."""

from collections.abc import Sequence
from operator import attrgetter

import numpy as np
from msgspec import Struct

from fewmark_shared.records import Question
from fewmark_worker.arrays import Floats
from fewmark_worker.grading.answers import AnswerParser
from fewmark_worker.grading.lexical import prior
from fewmark_worker.grading.lexical.prior import Standardiser
from fewmark_worker.grading.lexical.process import ProcessInputs
from fewmark_worker.grading.lexical.statistics import Bag, DocumentFrequencies, TermStatistics
from fewmark_worker.grading.lexical.terms import terms_of


class PointProfile(Struct, frozen=True):
    discrimination: Floats
    wording: Standardiser
    usual_findings: Floats


class BatchProfile(Struct, frozen=True):
    """What is usual among a question's answers. `wording` and `findings` name the columns."""

    frequencies: DocumentFrequencies
    points: tuple[PointProfile, ...]
    wording: tuple[str, ...]
    findings: tuple[str, ...]

    @property
    def signals(self) -> list[str]:
        return [*self.wording, *self.findings, "rules"]


class LexicalFeatures:
    """`samples` is how many there are: the more, the less likeness to the reference counts."""

    def __init__(self, profile: BatchProfile, statistics: TermStatistics, samples: int) -> None:
        self.profile, self.statistics, self._samples = profile, statistics, samples
        self.prior_weights, self._spreads = prior.weights_and_spreads(profile.signals)

    @classmethod
    def fit(
        cls, question: Question, samples: list[str], answers: list[str], parser: AnswerParser
    ) -> "LexicalFeatures":
        """`answers` holds the samples too."""
        kept = terms_of([question.text, *question.references, *samples], parser)
        frequencies = DocumentFrequencies.of(terms_of(answers, parser), kept)
        statistics = TermStatistics(frequencies, question, parser)
        wording, findings = tuple(prior.WORDING), tuple(prior.FINDINGS)
        points = []
        for point, bag in enumerate(_bags(statistics, answers, parser)):
            discrimination = statistics.discrimination(bag, point)
            standardiser = Standardiser.of(statistics.signals(bag, point, discrimination, wording))
            usual = _findings(answers, point, parser, findings).mean(0)
            points.append(PointProfile(discrimination, standardiser, usual))
        profile = BatchProfile(frequencies, tuple(points), wording, findings)
        return cls(profile, statistics, len(samples))

    def inputs(
        self, texts: Sequence[str], parser: AnswerParser, weights: Sequence[Floats]
    ) -> list[ProcessInputs]:
        """For each point, given the `weights` of its signals."""
        statistics, names = self.statistics, self.profile
        bags, inputs = _bags(statistics, texts, parser), []
        for point, (profile, bag) in enumerate(zip(self.profile.points, bags, strict=True)):
            wording = statistics.signals(bag, point, profile.discrimination, names.wording)
            findings = _findings(texts, point, parser, names.findings) - profile.usual_findings
            dense = np.hstack([profile.wording(wording), findings]) * self._spreads
            mean = self.signals_in(dense) @ weights[point]
            if statistics.has_reference(point):
                recall = wording[:, [*map(names.wording.index, prior.RECALL)]].mean(1)
                mean += prior.unaided(recall, prior.PASS_MARK_IN_WORDING, self._samples)
            terms = statistics.features(bag, profile.discrimination)
            inputs.append(ProcessInputs(mean, dense, *terms))
        return inputs

    def signals_in(self, dense: Floats) -> Floats:
        signals: Floats = dense / self._spreads
        return signals


def _bags(statistics: TermStatistics, texts: Sequence[str], parser: AnswerParser) -> list[Bag]:
    """For each point."""
    if parser.key.has_parts or parser.by_sentence:
        return [statistics.bag(own, parser) for own in parser.by_point(texts)]
    return [statistics.bag(texts, parser)] * len(parser.key.prose)


def _findings(
    texts: Sequence[str], point: int, parser: AnswerParser, names: Sequence[str]
) -> Floats:
    """A column for each of `names`, and one for the share that the rules give."""
    row_of = attrgetter(*(f"findings.{name}" for name in names), "share")
    rows = [row_of(parser.judge(text)[point]) for text in texts]
    return np.array(rows).reshape(-1, len(names) + 1)
