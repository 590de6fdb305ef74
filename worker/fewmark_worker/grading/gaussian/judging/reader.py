"""Revise the grader's prediction for an answer by what the judge made of it."""

from collections.abc import Callable, Sequence

import numpy as np
from msgspec.structs import replace
from scipy.special import softmax

from fewmark_shared.evidence import Evidence
from fewmark_shared.evidence.grading import Unsure
from fewmark_shared.evidence.judges import JudgeMark, JudgeReason
from fewmark_shared.explanations import plain
from fewmark_worker.arrays import Floats
from fewmark_worker.grading.answers import ParsedAnswer
from fewmark_worker.grading.constants import SUSPECT
from fewmark_worker.grading.gaussian.judging import constants, trust
from fewmark_worker.grading.gaussian.judging.opinions import Opinion, opinions
from fewmark_worker.grading.gaussian.rounding import choose
from fewmark_worker.grading.gaussian.state import GraderState
from fewmark_worker.grading.overrides import RuleMark
from fewmark_worker.grading.policy import PendingMark, Prediction
from fewmark_worker.grading.scale import confidences, given_marks, likelihood
from fewmark_worker.method import Replies


class SecondReader:
    """`left_out` has each point's chances for the samples, each as if it had not been marked."""

    def __init__(self, state: GraderState, left_out: Sequence[Floats], replies: Replies) -> None:
        assert state.judge, "the version was made without a judge"
        self._state, self._replies, self._overlap = state, replies, state.judge.overlap
        self._vocabulary = state.judge.vocabulary
        self._is_about_numbers = any(map(str.isdigit, "".join(state.question.references)))
        self._confusions = list(map(trust.confusion, state.scales))
        self._lessons = self._from_samples(state.judge.marks, left_out)
        self._belief = sum(self._lessons.values(), state.judge.prior)

    @property
    def borrowed_samples(self) -> int:
        """How many marks of other questions the confidence in this one's rests on."""
        assert self._state.judge
        is_trusted = trust.expected_skill(self._belief) >= constants.VOUCHING_SKILL
        return max(0, self._state.judge.other_samples - constants.SAMPLES_TO_KNOW_IT) * is_trusted

    def opinions(self, answers: Sequence[ParsedAnswer]) -> list[list[Opinion]]:
        texts = [parsed.text for parsed in answers]
        return opinions(self._state.question, texts, self._replies, self._vocabulary)

    def decided(
        self,
        parsed: ParsedAnswer,
        alone: Prediction,
        rule_marks: Sequence[RuleMark],
        said: Sequence[Opinion],
        decide: Callable[[Prediction], PendingMark],
        *,
        unseen: bool,
    ) -> PendingMark:
        """`decide` is the policy. With `unseen`, a sample's own mark adds nothing to the trust.

        A judge lowers the threshold for a whole class, so an answer would gain even by silencing
        it. One whose marks it has not cleared is automatic only if it would be with no judge.
        """
        belief = self._belief - (self._lessons.get(parsed.text, 0) if unseen else 0)
        joined = self._revised(alone, rule_marks, said, belief)
        asked = [opinion for opinion, r in zip(said, rule_marks, strict=True) if r.is_open]
        is_cleared = bool(asked) and all(opinion.is_cleared for opinion in asked)
        is_credited = any(opinion.mark for opinion in asked)
        if is_cleared and (not is_credited or self._is_credible(parsed, alone, joined.marks)):
            return decide(joined)._replace(is_judged=True)
        if joined.marks != alone.marks:
            doubts = [*joined.doubts, Unsure()]
            confidence = min(joined.confidence, SUSPECT)
            return decide(joined._replace(doubts=doubts, confidence=confidence, vouched=False))
        confidence = min(alone.confidence, joined.confidence)
        pending = decide(alone._replace(evidence=joined.evidence, confidence=confidence))
        mark = self._state.calibrated([pending])[0].settle(self._state.threshold)
        return PendingMark(mark) if mark.review else pending

    def _revised(
        self,
        alone: Prediction,
        rule_marks: Sequence[RuleMark],
        said: Sequence[Opinion],
        belief: Floats,
    ) -> Prediction:
        skill, scales = trust.expected_skill(belief), self._state.scales
        marks, chances, evidence = [*alone.marks], [*alone.chances], [*alone.evidence]
        judged: dict[int, float] = {}
        for point, (opinion, ruled) in enumerate(zip(said, rule_marks, strict=True)):
            if not ruled.is_open:
                continue
            evidence += [fact for fact in self._facts(point, opinion) if fact not in evidence]
            if opinion.mark is None:
                continue
            judged[point] = opinion.mark
            if ruled.level is None or (ruled.doubt and not ruled.level):
                chances[point] = softmax(belief) @ self._joined(point, chances[point], opinion.mark)
                marks[point] = self._chosen(point, chances[point], opinion.mark, skill)
        if not judged:
            return alone._replace(evidence=evidence)
        (confidence,) = confidences(scales, [c[None] for c in chances], np.array([sum(marks)]))
        agrees = all(judged.get(p) == marks[p] for p, r in enumerate(rule_marks) if r.is_open)
        vouched = agrees and skill >= constants.VOUCHING_SKILL
        return Prediction(
            marks, chances, float(confidence), evidence, alone.unread, alone.doubts, vouched
        )

    def _is_credible(self, parsed: ParsedAnswer, alone: Prediction, marks: Sequence[float]) -> bool:
        """Whether the judge may add to the confidence in these marks.

        An order made only of words that are accounted for is in no excerpt. But it may name its
        mark, and it makes no wrong answer look right.
        """
        columns = zip(self._state.scales, alone.chances, marks, strict=True)
        least = min(own[scale >= mark].sum() for scale, own, mark in columns)
        is_plausible = bool(least >= constants.LEAST_OWN_CHANCE)
        names_mark = any(plain(mark) in parsed.words for mark in marks if mark)
        is_named = names_mark and not self._is_about_numbers
        return is_plausible and not is_named

    def _from_samples(self, judged: Floats, left_out: Sequence[Floats]) -> dict[str, Floats]:
        """By text, the log chance of a sample's mark with the judge's help, over the grid.

        People mark the rows in most doubt, on which any judge does badly. Unlike a count of
        agreements, this chance is not biased by that choice.
        """
        state, lessons = self._state, dict[str, Floats]()
        given = given_marks(state.question, state.studied)
        totals = np.array([sample.score for sample in state.studied])
        for point, chances in enumerate(left_out):
            fits = likelihood(point, state.scales, left_out, given, totals)
            for row in np.flatnonzero(~np.isnan(judged[:, point])):
                chance = self._joined(point, chances[row], judged[row, point]) @ fits[row]
                text = state.studied[row].text
                lessons[text] = lessons.get(text, 0) + np.log(chance + 1e-3)
        return lessons

    def _joined(self, point: int, chances: Floats, mark: float) -> Floats:
        (level,) = trust.nearest_levels(self._state.scales[point], np.array([mark]))
        return trust.joined(chances, self._confusions[point][:, :, level], self._overlap)

    def _chosen(self, point: int, chances: Floats, judged: float, skill: float) -> float:
        """The more skilled the judge, the less the expected marks huddle and need stretching."""
        scale, processes = self._state.scales[point], self._state.processes
        is_untaught = len(self._state.marked) < constants.SAMPLES_TO_OVERRULE
        if is_untaught and skill >= constants.FOLLOWED_SKILL:
            return float(scale[np.abs(scale - judged).argmin()])
        if not processes:
            return float(scale[chances.argmax()])
        usual = processes.points[point].distribution
        reliability = 1 - (1 - usual.reliability) * np.exp(-(skill**2))
        return float(
            scale[choose(scale, chances[None], replace(usual, reliability=reliability))[0]]
        )

    def _facts(self, point: int, opinion: Opinion) -> list[Evidence]:
        if opinion.mark is None:
            return [opinion.set_aside] if opinion.set_aside else []
        points = self._state.question.points
        name = points[point].name if len(points) > 1 else ""
        reason = [JudgeReason(opinion.reason, point=name)] if opinion.reason else []
        return [JudgeMark(opinion.mark, point=name), *reason]
