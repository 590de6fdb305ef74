"""The last word on each answer: the cases that need no scorer, the guards, and review."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from fewmark_shared.evidence import Evidence
from fewmark_shared.evidence import grading as facts
from fewmark_shared.evidence.general import Blank, Cut
from fewmark_worker.arrays import Floats
from fewmark_worker.grading.habits import Habits, Ruling
from fewmark_worker.grading.policy.guards import Guards
from fewmark_worker.grading.policy.key import Key
from fewmark_worker.grading.policy.records import Decision, Precedents, Prediction
from fewmark_worker.grading.policy.support import Support
from fewmark_worker.grading.policy.wording import is_near_copy
from fewmark_worker.grading.reader import Reader, Reading
from fewmark_worker.grading.samples import Marked
from fewmark_worker.grading.scale import given_marks, split
from fewmark_worker.text.forms import MAX_CHARACTERS, copy_key
from fewmark_worker.threshold import least_confidence

_SURE = 0.99
_SUSPECT = 0.5
"""The most confidence that is claimed where the scorer's own is known not to hold."""
_FEWEST_SAMPLES = 5
_SAMPLES_TO_SHOW_HABITS = 15


class Policy:
    """Ask `without_scorer` first, and `with_scorer` about what it leaves.

    With `unseen`, a sample's text is marked as if it were not one.
    """

    def __init__(self, precedents: Precedents, reader: Reader, max_error: float) -> None:
        question, marked, levels = precedents.question, precedents.marked, precedents.levels
        self._question, self._scales, self._rules = question, precedents.scales, reader.rules
        self._least_confidence = least_confidence(max_error)
        self._key = Key(question, reader)
        doubted = set(precedents.contradicted)
        self._contradicted = {copy_key(m.text): m for m in precedents.contradicted}
        self._copies = {copy_key(m.text): m for m in marked if m not in doubted}
        self._unsettled = [
            (reader.read(m.text), m) for k, m in self._contradicted.items() if k not in self._copies
        ]
        studied = [(reader.read(m.text), m) for m in marked[: len(levels)]]
        self._studied = [reading.text for reading, _ in studied]
        self._habits = [
            Habits(scale, [r.checks[point] for r, _ in studied], levels[:, point].tolist())
            for point, scale in enumerate(self._scales)
        ]
        asked = reader.read(question.text)
        trusted = [(reading, m.score) for reading, m in studied if m not in doubted]
        credited = [reading for reading, score in trusted if 2 * score >= question.max_score]
        self._guards = Guards(self._key, asked, credited, precedents.phrasing)
        self._support = Support(asked, self._key.references, trusted, question.max_score)
        self._shortage = _shortage(precedents, max_error)
        numeric = any(not check.prose for check in reader.judge(""))
        unproven = len(marked) < _SAMPLES_TO_SHOW_HABITS
        self._reasoning_unseen = precedents.argued and numeric and unproven

    def rulings(self, reading: Reading, *, unseen: bool = False) -> Sequence[Ruling]:
        """What the rules decide on each point, as far as the markers follow them."""
        if unseen and reading.text in self._left_out:
            return self._left_out[reading.text]
        return list(map(Habits.ruling, self._habits, reading.checks))

    def without_scorer(self, reading: Reading, *, unseen: bool = False) -> Decision | None:
        """For a blank, a copy of a sample or of the reference, or no attempt."""
        text, points = reading.text, self._question.points
        if not text.strip():
            return Decision.of([0.0] * len(points), 1.0, [Blank()])
        if self._key.beside_attachment(text) is not None:
            return None
        if not unseen and (copied := self._copies.get(copy_key(text))):
            by_point = not np.isnan(given_marks(self._question, [copied])).any()
            return self._as_marked(copied, [*map(np.ones_like, self._scales)]) if by_point else None
        if len(text) > MAX_CHARACTERS:
            return None
        if any(j.prose for j in reading.checks) and self._key.is_reference(text):
            decision = Decision.of([p.max_score for p in points], _SURE, [facts.SameAsReference()])
        elif emptiness := self._key.emptiness(reading):
            decision = Decision.of([0.0] * len(points), _SURE, [emptiness])
        else:
            return None
        return decision if unseen else self._unless_contradicted(text, decision)

    def with_scorer(
        self, reading: Reading, prediction: Prediction, *, unseen: bool = False
    ) -> Decision:
        text, beside = reading.text, self._key.beside_attachment(reading.text)
        if not unseen and beside is None and (copied := self._copies.get(copy_key(text))):
            return self._as_marked(copied, prediction.chances)
        decision = self._checked(reading, prediction, self.rulings(reading, unseen=unseen))
        if beside is not None and not self._earns_all(reading, beside, decision):
            return decision.doubted(facts.Attachment(), _SUSPECT)
        if unseen:
            return decision
        decision = self._unless_contradicted(text, decision)
        for other, sample in self._unsettled:
            if not decision.mark.review and is_near_copy(reading, other):
                return decision.doubted(facts.LikeContradictedSample(sample.id, sample.score))
        return decision

    @cached_property
    def _left_out(self) -> dict[str, Sequence[Ruling]]:
        rulings = zip(*(habits.left_out() for habits in self._habits), strict=True)
        return dict(zip(self._studied, rulings, strict=True))

    def _checked(
        self, reading: Reading, prediction: Prediction, rulings: Sequence[Ruling]
    ) -> Decision:
        marks, confidence, doubts = prediction.marks, prediction.confidence, [*prediction.unread]
        if len(reading.text) > MAX_CHARACTERS and Cut() not in doubts:
            doubts.append(Cut())
        suspicion = self._suspicion(reading, marks, rulings)
        doubts += [suspicion] if suspicion else []
        if doubts:
            confidence = min(confidence, _SUSPECT)
        if isinstance(suspicion, facts.BareNumber):
            marks = [min(m, float(scale[-2])) for m, scale in zip(marks, self._scales, strict=True)]
        doubts += prediction.doubts
        by_rules = all(ruling.confidence is not None for ruling in rulings)
        if self._shortage and not by_rules:
            doubts.append(self._shortage)
        elif self._reasoning_unseen and not _follows_from_working(reading):
            doubts.append(facts.ReasoningUnmarked())
        pairs = list(zip(rulings, reading.checks, strict=True))
        if any(ruling.doubt and not check.needs_review for ruling, check in pairs):
            doubts.append(facts.SampleAgainstRules())
        review = bool(doubts) or any(r.doubt or check.unreadable for r, check in pairs)
        trusted = by_rules and confidence >= self._least_confidence
        evidence = [*prediction.evidence, *doubts]
        return Decision.of(marks, confidence, evidence, review=review, provisional=not trusted)

    def _suspicion(
        self, reading: Reading, marks: Sequence[float], rulings: Sequence[Ruling]
    ) -> Evidence | None:
        """Why the scorer's marks may be wrong, however sure of them it is."""
        if any(marks) and (plea := self._guards.plea(reading)):
            return plea
        points = list(zip(marks, rulings, self._scales, strict=True))
        ruled = [m if r.level is None else float(scale[r.level]) for m, r, scale in points]
        if ruled != list(marks):
            return facts.RulesDisagree(round(sum(ruled), 9))
        by_likeness = [mark for mark, ruling, _ in points if ruling.level is None]
        if not by_likeness:
            return None
        prose = all(check.prose for check in reading.checks)
        if any(by_likeness):
            bare = self._guards.bare_number(reading) if prose else None
            if odd := bare or self._guards.odd_shape(reading):
                return odd
        return self._support.lacking(reading, sum(marks))

    def _earns_all(self, reading: Reading, beside: str, decision: Decision) -> bool:
        """The text `beside` an attachment has full marks, and owes none to a file's name."""
        if decision.mark.score < self._question.max_score or not any(map(str.isalnum, beside)):
            return False
        pairs = zip(self._rules.judge(beside), reading.checks, strict=True)
        return all(alone.share == whole.share for alone, whole in pairs)

    def _unless_contradicted(self, text: str, decision: Decision) -> Decision:
        if sample := self._contradicted.get(copy_key(text)):
            return decision.doubted(facts.SampleContradicted(sample.id, sample.score), _SUSPECT)
        return decision

    def _as_marked(self, marked: Marked, chances: Sequence[Floats]) -> Decision:
        """A mark that the question does not allow becomes the nearest that it does, for review.

        Where the marker gave only a total, each point's `chances` share it out.
        """
        given, rows = given_marks(self._question, [marked]), [row[None] for row in chances]
        levels = split(self._scales, rows, given, np.array([marked.score]))[0]
        marks = [float(scale[level]) for scale, level in zip(self._scales, levels, strict=True)]
        evidence: list[Evidence] = [facts.SameAsSample(marked.id, marked.score)]
        if disputed := marked.support < 1:
            evidence.append(facts.MarkersDisagree())
        review = disputed or abs(sum(marks) - marked.score) > 1e-6
        decision = Decision.of(marks, round(_SURE * marked.support, 4), evidence, review=review)
        return self._unless_contradicted(marked.text, decision)


def _follows_from_working(reading: Reading) -> bool:
    return all(j.share == 1 and j.findings.result_derived for j in reading.checks)


def _shortage(precedents: Precedents, max_error: float) -> Evidence | None:
    """Why the samples are too little to mark automatically by, if they are."""
    count = len(precedents.marked)
    if not count:
        referenced = any(point.references for point in precedents.question.points)
        return facts.NoSamples() if referenced else facts.NothingToLearnFrom()
    if count < _FEWEST_SAMPLES:
        return facts.FewSamples(count)
    # The rule of three: n samples alike put the share of others below 3/n, 19 times in 20.
    if len({marked.score for marked in precedents.marked}) == 1 and count * max_error < 3:
        return facts.OneMarkOnly()
    return None
