"""The last word on each answer: the cases that need no scorer, the guards, and review."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from fewmark_shared.evidence import Evidence
from fewmark_shared.evidence import grading as facts
from fewmark_shared.evidence.general import Blank, Cut
from fewmark_shared.records import agrees
from fewmark_worker.arrays import Floats
from fewmark_worker.grading import constants
from fewmark_worker.grading.answers import AnswerParser, ParsedAnswer
from fewmark_worker.grading.overrides import RuleMark, RuleOverrides, overrides_by_point
from fewmark_worker.grading.policy.guards import Guards
from fewmark_worker.grading.policy.key import KeyMatcher
from fewmark_worker.grading.policy.parts import MarkedParts
from fewmark_worker.grading.policy.records import PendingMark, PolicyInputs, Prediction
from fewmark_worker.grading.policy.support import Doubt, Support
from fewmark_worker.grading.policy.wording import keywords_of, near_copies
from fewmark_worker.grading.samples import MarkedAnswer
from fewmark_worker.grading.scale import given_marks, split
from fewmark_worker.text.forms import MAX_CHARACTERS, copy_key
from fewmark_worker.threshold import least_confidence

_SURE = 0.99


class Policy:
    """Ask `without_scorer` first, and `with_scorer` about what it leaves.

    With `unseen`, a sample's text is marked as if it were not one. `peer_marks` is on how
    many marks of the exam's other questions the scorer's confidence has been corrected.
    """

    def __init__(
        self, inputs: PolicyInputs, parser: AnswerParser, max_error: float, peer_marks: int = 0
    ) -> None:
        question, marked, levels = (inputs.question, inputs.marked, inputs.levels)
        self._question, self._scales, self._checks = question, inputs.scales, parser.key
        self._least_confidence = least_confidence(max_error)
        self._key = KeyMatcher(question, parser)
        doubted = set(inputs.contradicted)
        self._contradicted = {copy_key(m.text): m for m in inputs.contradicted}
        self._copies = {copy_key(m.text): m for m in marked if m not in doubted}
        self._unsettled = [
            (parser.parse(m.text), m)
            for k, m in self._contradicted.items()
            if k not in self._copies
        ]
        studied = [(parser.parse(m.text), m) for m in inputs.studied]
        self._studied = [parsed.text for parsed, _ in studied]
        self._by_keywords: dict[tuple[str, ...], list[MarkedAnswer]] = defaultdict(list)
        for parsed, sample in studied:
            if sample not in doubted and (keywords := keywords_of(parsed)):
                self._by_keywords[keywords].append(sample)
        self._overrides = overrides_by_point(self._scales, [p.checks for p, _ in studied], levels)
        asked = parser.parse(question.text)
        trusted = [(parsed, m.score) for parsed, m in studied if m not in doubted]
        credited = [parsed for parsed, score in trusted if 2 * score >= question.max_score]
        self._guards = Guards(self._key, asked, credited, inputs.phrasing)
        self._support = Support(asked, self._key.references, trusted, question.max_score)
        self._shortage = _shortage(inputs, max_error, peer_marks)
        self._parts = MarkedParts(inputs, parser) if parser.key.has_parts else None
        unproven = len(marked) < constants.SAMPLES_FOR_REASONING
        self._reasoning_unseen = inputs.argued and unproven and not any(parser.key.prose)

    def rule_marks(self, parsed: ParsedAnswer, *, unseen: bool = False) -> Sequence[RuleMark]:
        """What the rules decide on each point, as far as the markers follow them."""
        if unseen and parsed.text in self._left_out:
            return self._left_out[parsed.text]
        marks = list(map(RuleOverrides.rule_mark, self._overrides, parsed.checks))
        return self._parts.with_copies(parsed, marks) if self._parts else marks

    def without_scorer(self, parsed: ParsedAnswer, *, unseen: bool = False) -> PendingMark | None:
        """For a blank, a copy of a sample or of the reference, or no attempt."""
        text, points = parsed.text, self._question.points
        if not text.strip():
            return PendingMark.of([0.0] * len(points), 1.0, [Blank()])
        match = self._key.match(parsed)
        if match.beside_attachment is not None:
            return None
        if not unseen and (copied := self._copied(parsed)):
            by_point = not np.isnan(given_marks(self._question, [copied])).any()
            return self._as_marked(copied, [*map(np.ones_like, self._scales)]) if by_point else None
        if len(text) > MAX_CHARACTERS:
            return None
        if match.is_reference and any(j.prose for j in parsed.checks):
            pending = PendingMark.of(
                [p.max_score for p in points], _SURE, [facts.SameAsReference()]
            )
        elif match.emptiness and not match.may_be_garbled:
            pending = PendingMark.of([0.0] * len(points), _SURE, [match.emptiness])
        else:
            return None
        return pending if unseen else self._unless_contradicted(parsed.copy_key, pending)

    def with_scorer(
        self,
        parsed: ParsedAnswer,
        prediction: Prediction,
        rule_marks: Sequence[RuleMark],
        *,
        unseen: bool = False,
    ) -> PendingMark:
        match = self._key.match(parsed)
        beside = match.beside_attachment
        if not unseen and beside is None and (copied := self._copied(parsed)):
            return self._as_marked(copied, prediction.chances)
        pending = self._checked(parsed, prediction, rule_marks, unseen=unseen)
        if beside is not None and not self._earns_all(parsed, beside, pending):
            return pending.doubted(facts.Attachment(), constants.SUSPECT)
        if match.may_be_garbled and pending.mark.score < self._question.max_score:
            return pending.doubted(facts.Garbled(), constants.SUSPECT)
        if unseen:
            return pending
        pending = self._unless_marked_otherwise(
            parsed, self._unless_contradicted(parsed.copy_key, pending)
        )
        for other, sample in self._unsettled:
            if not pending.mark.review and near_copies(parsed, [other]):
                return pending.doubted(facts.LikeContradictedSample(sample.id, sample.score))
        return pending

    def _copied(self, parsed: ParsedAnswer) -> MarkedAnswer | None:
        sample = self._copies.get(parsed.copy_key)
        return None if sample and self._checks.tells_apart(sample.text, parsed.text) else sample

    @cached_property
    def _left_out(self) -> dict[str, Sequence[RuleMark]]:
        rule_marks = zip(*(overrides.left_out() for overrides in self._overrides), strict=True)
        return dict(zip(self._studied, rule_marks, strict=True))

    def _checked(
        self,
        parsed: ParsedAnswer,
        prediction: Prediction,
        rule_marks: Sequence[RuleMark],
        *,
        unseen: bool,
    ) -> PendingMark:
        marks, confidence, doubts = prediction.marks, prediction.confidence, [*prediction.unread]
        if len(parsed.text) > MAX_CHARACTERS and Cut() not in doubts:
            doubts.append(Cut())
        suspicion = self._suspicion(parsed, marks, rule_marks)
        lacking = (
            None if suspicion else self._lacking(parsed, prediction, rule_marks, unseen=unseen)
        )
        caveat = lacking.cause if lacking and not lacking.firm else None
        if lacking and lacking.firm:
            suspicion = lacking.cause
        doubts += [suspicion] if suspicion else []
        if doubts:
            confidence = min(confidence, constants.SUSPECT)
        if isinstance(suspicion, facts.BareNumber):
            marks = [min(m, float(scale[-2])) for m, scale in zip(marks, self._scales, strict=True)]
        doubts += prediction.doubts
        by_rules = all(mark.confidence is not None for mark in rule_marks)
        second_view = prediction.vouched and self._shortage == facts.OneMarkOnly()
        if self._shortage and not (by_rules or second_view):
            doubts.append(self._shortage)
        elif self._reasoning_unseen and not _follows_from_working(parsed):
            doubts.append(facts.ReasoningUnmarked())
        pairs = list(zip(rule_marks, parsed.checks, strict=True))
        if any(rule_mark.doubt and not check.needs_review for rule_mark, check in pairs):
            doubts.append(facts.SampleAgainstRules())
        review = bool(doubts) or any(r.doubt or check.unreadable for r, check in pairs)
        trusted = by_rules and confidence >= self._least_confidence
        evidence = [*prediction.evidence, *doubts]
        return PendingMark.of(
            marks, confidence, evidence, review=review, provisional=not trusted, caveat=caveat
        )

    def _suspicion(
        self, parsed: ParsedAnswer, marks: Sequence[float], rule_marks: Sequence[RuleMark]
    ) -> Evidence | None:
        """Why the scorer's marks may be wrong, however sure of them it is."""
        if any(marks) and (plea := self._guards.plea(parsed)):
            return plea
        points = list(zip(marks, rule_marks, self._scales, strict=True))
        ruled = [m if r.level is None else float(scale[r.level]) for m, r, scale in points]
        if ruled != list(marks):
            return facts.RulesDisagree(round(sum(ruled), 9))
        if not any(mark for mark, rule_mark, _ in points if rule_mark.level is None):
            return None
        prose = all(check.prose for check in parsed.checks)
        bare = self._guards.bare_number(parsed) if prose else None
        return bare or self._guards.odd_shape(parsed)

    def _lacking(
        self,
        parsed: ParsedAnswer,
        prediction: Prediction,
        rule_marks: Sequence[RuleMark],
        *,
        unseen: bool,
    ) -> Doubt | None:
        """What the samples and the references fail to bear out, of a mark given by likeness."""
        if prediction.vouched or all(rule_mark.level is not None for rule_mark in rule_marks):
            return None
        if self._parts:
            return self._parts.lacking(parsed, prediction.marks, rule_marks, unseen=unseen)
        return self._support.lacking(parsed, sum(prediction.marks), unseen=unseen)

    def _earns_all(self, parsed: ParsedAnswer, beside: str, pending: PendingMark) -> bool:
        """The text `beside` an attachment has full marks, and owes none to a file's name."""
        if pending.mark.score < self._question.max_score or not any(map(str.isalnum, beside)):
            return False
        pairs = zip(self._checks.judge(beside), parsed.checks, strict=True)
        return all(alone.share == whole.share for alone, whole in pairs)

    def _unless_contradicted(self, key: str, pending: PendingMark) -> PendingMark:
        if sample := self._contradicted.get(key):
            return pending.doubted(
                facts.SampleContradicted(sample.id, sample.score), constants.SUSPECT
            )
        return pending

    def _unless_marked_otherwise(self, parsed: ParsedAnswer, pending: PendingMark) -> PendingMark:
        """Neither the scorer nor a judge overrules a person's mark for the same words."""
        if not (twins := self._by_keywords.get(keywords_of(parsed))):
            return pending
        score, top = pending.mark.score, self._question.max_score
        if any(agrees(twin.score, score, top) for twin in twins):
            return pending
        if all(mark.confidence is not None for mark in self.rule_marks(parsed)):
            return pending
        return pending.doubted(facts.WordedLikeSample(twins[0].id, twins[0].score))

    def _as_marked(self, marked: MarkedAnswer, chances: Sequence[Floats]) -> PendingMark:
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
        pending = PendingMark.of(marks, round(_SURE * marked.support, 4), evidence, review=review)
        return self._unless_contradicted(copy_key(marked.text), pending)


def _follows_from_working(parsed: ParsedAnswer) -> bool:
    return all(j.share == 1 and j.findings.result_derived for j in parsed.checks)


def _shortage(inputs: PolicyInputs, max_error: float, peer_marks: int) -> Evidence | None:
    """Why the samples are too little to mark automatically by, if they are."""
    count = len(inputs.marked)
    if not count:
        referenced = inputs.question.references
        return facts.NoSamples() if referenced else facts.NothingToLearnFrom()
    if count < constants.FEWEST_SAMPLES:
        return facts.FewSamples(count)
    # The rule of three: n samples alike put the share of others below 3/n, 19 times in 20.
    if (
        len({marked.score for marked in inputs.marked}) == 1
        and (count + peer_marks) * max_error < 3
    ):
        return facts.OneMarkOnly()
    return None
