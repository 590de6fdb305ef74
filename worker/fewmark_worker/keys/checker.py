"""Check one piece of an answer against the points of one part."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from fewmark_shared.evidence import Evidence
from fewmark_shared.evidence import arithmetic as computed
from fewmark_shared.evidence import keys as facts
from fewmark_shared.evidence.algebra import FalseLine
from fewmark_shared.evidence.grading import NoAttempt
from fewmark_shared.records import Point, Question
from fewmark_worker.arithmetic import Number, Rules, reached_by
from fewmark_worker.checks import algebra, chemistry, choice, clock, remainder, terms
from fewmark_worker.checks.base import Check, wrong
from fewmark_worker.checks.result import PROSE, CheckResult, best_of
from fewmark_worker.checks.sentences.questions import asks_for_reasons
from fewmark_worker.keys.notes import Notes
from fewmark_worker.keys.reference import Reference, read_reference
from fewmark_worker.keys.term_points import TermPoints
from fewmark_worker.text.attempts import is_no_attempt

_BEFORE_ARITHMETIC = choice.read, chemistry.read, clock.read, remainder.read, algebra.read
_HAS_UNKNOWN = re.compile(r"(?<![a-z])[a-z](?![a-z])(?:\^?\d|²)? ?[-+=]")
_MOST_FOR_A_RESULT = 5
"""Where more marks hang on one result, a marker reads the working too."""


class Checker:
    """The arithmetic rules see all the points together, so as to tell whose each number is."""

    def __init__(self, question: str, points: Sequence[Point]) -> None:
        self._alone = len(points) == 1
        self._reasons_unmarked = self._alone and asks_for_reasons(question)
        self.references = [
            [_reference(t, p, question) for t in p.references if t.strip()] for p in points
        ]
        self.checks: list[list[Check]] = [[] for _ in points]
        left = []
        for point, references, checks in zip(points, self.references, self.checks, strict=True):
            wordings = [wording for each in references for wording in each.notes.accepted]
            found = {wording: list(_closed(wording, question)) for wording in wordings}
            checks += [check for own in found.values() for check in own]
            tolerances = (each.notes.tolerance for each in references if each.notes.tolerance)
            rest = tuple(wording for wording in wordings if not found[wording])
            left.append(
                Point(
                    "", rest, point.max_score, point.step, point.tolerance or next(tolerances, None)
                )
            )
        named = [replace(own, name=point.name) for own, point in zip(left, points, strict=True)]
        self.rules = Rules(Question("", question, tuple(named)))
        self._in_algebra = [self._algebraic(point, question) for point in left]
        self._marks_working = [
            point.max_score > _MOST_FOR_A_RESULT and "=" not in "".join(point.references)
            for point in left
        ]
        self._left_to_rules = [bool(point.references) for point in left]
        for point, checks, prose in zip(left, self.checks, self.rules.prose, strict=True):
            found_terms = (terms.read(text, question) for text in point.references if prose)
            checks += filter(None, found_terms)
        self._terms = TermPoints(self.checks, question)
        self.prose = [
            not own or any(check.kind in terms.KINDS for check in checks) or (rules and prose)
            for own, checks, rules, prose in zip(
                self.references, self.checks, self._left_to_rules, self.rules.prose, strict=True
            )
        ]
        """For each point, whether some answers can only be judged by a learnt model."""

    def judge(self, text: str, carried: dict[Number, Number]) -> list[CheckResult]:
        """`carried` maps wrong results for earlier parts to the right ones, and is added to."""
        text = self._without_ignored(text)
        by_rules = self.rules.judge(text, carried)
        results = [self._point(text, place, result) for place, result in enumerate(by_rules)]
        refuses = any(each.notes.refused for own in self.references for each in own)
        if not refuses:
            results = self._terms.as_list(text, results)
        worded = [result.prose and not result.evidence for result in results]
        if any(worded) and not all(worded) and _says_no_more(text, results):
            results = [wrong(NoAttempt()) if w else r for w, r in zip(worded, results, strict=True)]
        return self._terms.apart(results)

    def _algebraic(self, point: Point, question: str) -> algebra.AlgebraCheck | None:
        one = self._alone and len(point.references) == 1 and not point.tolerance
        return algebra.read_number(point.references[0], question) if one else None

    def _without_ignored(self, text: str) -> str:
        for own in self.references:
            for words in (words for reference in own for words in reference.notes.ignored):
                text = re.sub(rf"(?i)\b{re.escape(words)}\b", lambda m: " " * len(m[0]), text)
        return text

    def _point(self, text: str, place: int, by_rules: CheckResult) -> CheckResult:
        results = [self._closed(check, text) for check in self.checks[place]]
        if self._left_to_rules[place] and not (by_rules.prose and results):
            results.append(self._computed(text, place, by_rules))
        result = best_of(results) if results else by_rules
        for reference in self.references[place]:
            result = _as_noted(_with_method_marks(result, text, reference), text, reference)
        if by_rules.prose and not result.prose:
            findings = by_rules.findings._replace(
                right_result=float(result.share == 1), wrong_result=float(result.share == 0)
            )
            return result._replace(findings=findings)
        return result._replace(findings=by_rules.findings, unreadable=by_rules.unreadable)

    def _closed(self, check: Check, text: str) -> CheckResult:
        result = check.judge(text)
        if result.doubt and check.kind in terms.KINDS:
            return PROSE._replace(evidence=result.evidence)  # It may be a paraphrase.
        needs_no_reasons = check.kind == "expression" or isinstance(check, choice.ListedCheck)
        if result.share and self._reasons_unmarked and not needs_no_reasons:
            return result._replace(doubt=True, evidence=(*result.evidence, facts.ReasonsUnmarked()))
        return result

    def _computed(self, text: str, place: int, result: CheckResult) -> CheckResult:
        if result.prose or result.unreadable:
            return result
        check = self._in_algebra[place]
        if result.needs_review and check and not check.has_unknown_words(text):
            second = check.judge(text)
            agreed_wrong = not (second.share or result.share or result.findings.slip_carried)
            if not second.doubt and (agreed_wrong or not (result.doubt or result.share)):
                return second
        if result.share < 1 or not _is_unchecked(text, result):
            return result
        # Unless the key names the unknown, the answer's `x` may stand for something else.
        lines = check.judge(text).evidence if check and "=" in check.accepts[0] else ()
        doubts: list[Evidence] = [fact for fact in lines if isinstance(fact, FalseLine)]
        doubts += [facts.WorkingUnmarked()] * self._marks_working[place]
        evidence = *result.evidence, *doubts
        return result._replace(doubt=result.doubt or bool(doubts), evidence=evidence)


def _reference(text: str, point: Point, question: str) -> Reference:
    """An option's words are no notes to the marker, even `Reject the offer`."""
    if choice.read_listed(text, question):
        return Reference(Notes((text,)), (), follows_through=False)
    return read_reference(text, point)


def _closed(wording: str, question: str) -> Iterator[Check]:
    """`B or C` is two keys."""
    if listed := choice.read_listed(wording, question):
        yield listed
        return
    letters = re.fullmatch(r"([A-H]+) ?(?:or|或|/) ?([A-H]+)", wording)
    if verdict := choice.verdict_of(wording):
        subject = wording[: verdict.span[0]].strip()
        wording = wording[verdict.span[0] :] if subject in question else wording  # 项目可行
    for key in letters.groups() if letters else (wording,):
        if check := next(filter(None, (read(key, question) for read in _BEFORE_ARITHMETIC)), None):
            yield check


def _with_method_marks(result: CheckResult, text: str, reference: Reference) -> CheckResult:
    found = result.findings
    if reference.follows_through and found.slip_carried and not found.false_step:
        return CheckResult(
            1, 0.9, False, (*result.evidence, facts.FollowedThrough()), findings=found
        )
    if result.share == 1 or result.prose or not reference.method_marks:
        return result
    reached, squeezed = reached_by(text), "".join(text.split())
    earned, unsure = [], False
    for mark in reference.method_marks:
        if not _HAS_UNKNOWN.search(mark.shown):
            earned += [mark] * (mark.value in reached)
        elif re.search(rf"(?<![\d.]){re.escape(mark.shown.replace(' ', ''))}(?![\d.])", squeezed):
            earned.append(mark)
        else:  # `x = 15` is not `3x = 15`, but other working may come to the same.
            unsure |= text.count("=") > 1 or mark.value in reached
    if not found.wrong_result:
        return result._replace(doubt=result.doubt or unsure or bool(earned))
    doubt = unsure or bool(
        found.false_step or found.slip_carried or found.result_appears or found.near_result
    )
    evidence = [e for e in result.evidence if not isinstance(e, computed.IntermediatesReached)]
    evidence += [facts.MethodMarks(tuple(mark.shown for mark in earned))] if earned else []
    share = max(sum(mark.share for mark in earned), result.share if doubt else 0)
    confidence = 0.6 if doubt else 0.9
    return result._replace(
        share=share, confidence=confidence, doubt=doubt, evidence=tuple(evidence)
    )


def _is_unchecked(text: str, result: CheckResult) -> bool:
    """It has working in algebra, none of which the rules could compute."""
    return (
        text.count("=") > 1
        and bool(_HAS_UNKNOWN.search(text))
        and not result.findings.all_steps_true
    )


def _as_noted(result: CheckResult, text: str, reference: Reference) -> CheckResult:
    """What a key refuses, it refuses as it is written: `1:2`, though that has the value of 1/2."""
    for refused in reference.notes.refused:
        pattern = r"\s*".join(map(re.escape, refused.replace(" ", "")))
        if re.fullmatch(rf"(?is)(?:.*=)?\s*{pattern}[\s.。]*", text):
            return wrong(facts.Refused(refused))
        within = any(refused in wording for wording in reference.notes.accepted)
        credited = result.prose or (result.share and not within)
        if credited and re.search(rf"(?i)(?<![\da-z.]){pattern}(?![\da-z]|\.\d)", text):
            return result._replace(doubt=True, evidence=(*result.evidence, facts.Refused(refused)))
    # What is ignored may be a kind, as in `ignore units`, that the check has held against it.
    if reference.notes.ignored and result.findings.near_result:
        return result._replace(doubt=True)
    return result


def _says_no_more(text: str, results: Sequence[CheckResult]) -> bool:
    """Than what the other points' checks have read."""
    rest = list(text)
    for start, end in (span for r in results for fact in r.evidence for span in fact.spans):
        rest[start:end] = " " * (end - start)
    return is_no_attempt("".join(rest))
