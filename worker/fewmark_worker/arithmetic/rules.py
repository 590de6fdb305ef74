"""Judge an answer on each of a question's points, against the best of the point's references."""

import math
from statistics import fmean

from msgspec.structs import replace

from fewmark_shared.evidence import Evidence
from fewmark_shared.evidence import arithmetic as facts
from fewmark_shared.records import Point, Question
from fewmark_worker.arithmetic.asking import asked_by
from fewmark_worker.arithmetic.claims import Claims, Setting
from fewmark_worker.arithmetic.entries import Entry, entry_of, mark_entry
from fewmark_worker.arithmetic.judgement import Findings, Judgement, Verdict
from fewmark_worker.arithmetic.keys import Key, Solution, solution_of
from fewmark_worker.arithmetic.marking import Marking
from fewmark_worker.arithmetic.matching import Match
from fewmark_worker.arithmetic.reading import Reading, read
from fewmark_worker.arithmetic.units import Number, magnitude
from fewmark_worker.arithmetic.vocabulary import Vocabulary

_UNDECIDED = Verdict(0, 0, False, ())


class Rules:
    """Reads the question and its references once."""

    def __init__(self, question: Question) -> None:
        self._points = question.points
        self._asked = asked_by(question.text)
        if len(question.points) > 1:  # Another point may answer the rest.
            demands = replace(self._asked.demands, unchecked="")
            self._asked = replace(self._asked, parts=0, demands=demands)
        self._schemes: list[list[Solution | Entry]] = []
        place = 0
        for point in question.points:
            schemes = [
                self._scheme(text, point, place) for text in point.references if text.strip()
            ]
            place += len(schemes[0].keys) if schemes and isinstance(schemes[0], Solution) else 0
            self._schemes.append(schemes)
        firsts = [schemes[0] if schemes else None for schemes in self._schemes]
        elsewhere = [firsts[:index] + firsts[index + 1 :] for index in range(len(firsts))]
        self._other_keys = [
            tuple(key for s in schemes if isinstance(s, Solution) for key in s.keys)
            for schemes in elsewhere
        ]
        self._other_entries = [
            tuple(s for s in schemes if isinstance(s, Entry)) for schemes in elsewhere
        ]

        references = [read(text).text for point in question.points for text in point.references]
        references += [point.name.lower() for point in question.points]
        self._setting = Setting(
            self._asked,
            Vocabulary(self._asked.cleaned, *references),
            Vocabulary(self._asked.request, *references),
            shared=len(question.points) > 1,
            several=len(question.points) > 1 or place > 1,
        )

    def judge(self, text: str) -> tuple[Judgement, ...]:
        """One judgement for each of the question's points."""
        claims = Claims(text, self._setting)
        general = self._general(claims)
        carried: dict[Number, Number] = {}
        return tuple(
            self._judge(claims, index, general, carried) for index in range(len(self._points))
        )

    def _scheme(self, reference: str, point: Point, place: int) -> Solution | Entry:
        entry = entry_of(reference, point, whole=len(self._points) == 1)
        return entry or solution_of(reference, point, self._asked, place)

    def _general(self, claims: Claims) -> Findings:
        """The findings that need no reference."""
        reading, givens = claims.reading, self._asked.givens
        false = not all(step.true for step in reading.steps)
        own = bool(claims.statements) or not reading.statements
        used = (
            givens.intersection([magnitude(a.face) for a in reading.amounts])
            if givens and own
            else ()
        )
        return Findings(
            has_number=float(own and bool(reading.amounts)),
            has_working=float(
                bool(reading.steps)
                or any(s.amount.notation.form == "sum" for s in claims.statements)
            ),
            all_steps_true=float(bool(reading.steps) and not false),
            false_step=float(false),
            uses_givens=len(used) / (len(givens) or 1),
        )

    def _judge(
        self,
        claims: Claims,
        index: int,
        general: Findings,
        carried: dict[Number, Number],
    ) -> Judgement:
        point, schemes = self._points[index], self._schemes[index]
        outcomes = [
            self._entry(claims, scheme, index)
            if isinstance(scheme, Entry)
            else self._solution(claims, scheme, index, carried)
            for scheme in schemes
        ] or [(_UNDECIDED, Findings())]
        verdict, findings = max(outcomes, key=_merit)
        signals = tuple(map(float, map(max, general, findings)))
        fault = _fault(claims.reading, verdict)
        # A reference in prose may give the marks that the arithmetic ones withhold.
        undecided = [other for other, _ in outcomes if not other.confidence]
        prose = bool(undecided) and verdict.share < 1
        verdict = undecided[0] if prose else _on_step(verdict, point)
        evidence = () if claims.reading.fault else verdict.evidence
        evidence += (fault,) if fault else ()
        if len(self._points) > 1:
            evidence = tuple(replace(fact, point=point.name) for fact in evidence)
        return Judgement(
            share=None if prose else float(verdict.share),
            confidence=min(verdict.confidence, 0.5) if fault else verdict.confidence,
            doubt=verdict.doubt or fault is not None,
            unreadable=fault is not None,
            signals=signals,
            evidence=evidence,
            unread=verdict.unread,
        )

    def _entry(self, claims: Claims, entry: Entry, index: int) -> tuple[Verdict, Findings]:
        verdict = mark_entry(claims, entry, self._other_entries[index])
        findings = Findings(right_result=float(verdict.share == 1), journal_lines=verdict.share)
        return _undecided(entry.unread) if entry.unread else verdict, findings

    def _solution(
        self, claims: Claims, solution: Solution, index: int, carried: dict[Number, Number]
    ) -> tuple[Verdict, Findings]:
        verdicts, findings = [], []
        for key in solution.keys:
            others: tuple[Key, ...] = (
                *self._other_keys[index],
                *(k for k in solution.keys if k is not key),
            )
            marking = Marking(claims, key, others, carried)
            verdicts.append(marking.verdict)
            findings.append(marking.findings())
            if others and marking.commitment and marking.commitment.match == Match.WRONG:
                carried[marking.commitment.statement.amount.face] = key.amount.face
        if len(findings) == 1:
            return _undecided(solution.unread) if solution.prose else verdicts[0], findings[0]
        mean = Findings(*map(fmean, zip(*findings, strict=True)))
        return _undecided(solution.unread) if solution.prose else _combined(verdicts), mean


def _undecided(unread: tuple[str, ...]) -> Verdict:
    return Verdict(0, 0, False, (facts.KeyUnread(unread[:5]),)) if unread else _UNDECIDED


def _merit(outcome: tuple[Verdict, Findings]) -> tuple[float, bool, float]:
    """Between equal shares, sure full marks come first, and any other doubt is kept."""
    verdict, findings = outcome
    doubt = verdict.doubt or bool(verdict.unread)
    return verdict.share, doubt != (verdict.share == 1), findings.result_appears


def _combined(verdicts: list[Verdict]) -> Verdict:
    """Several results in one reference share its marks, though no marker need split them so."""
    share = fmean(verdict.share for verdict in verdicts)
    doubt = any(verdict.doubt for verdict in verdicts) or len({v.share == 1 for v in verdicts}) > 1
    confidence = min(verdict.confidence for verdict in verdicts)
    evidence = tuple(dict.fromkeys(fact for verdict in verdicts for fact in verdict.evidence))
    unread = tuple(piece for verdict in verdicts for piece in verdict.unread)
    return Verdict(share, min(confidence, 0.6) if doubt else confidence, doubt, evidence, unread)


def _on_step(verdict: Verdict, point: Point) -> Verdict:
    """Markers differ over marks for method, but not where the step leaves none to give."""
    if verdict.doubt or verdict.confidence > 0.5:
        return verdict
    step = point.step or (1 if point.max_score % 1 == 0 else point.max_score % 1)
    if math.floor(verdict.share * point.max_score / step + 1e-9):
        return verdict._replace(doubt=True)
    return verdict._replace(confidence=0.94 if point.max_score <= step else 0.75)


def _fault(reading: Reading, verdict: Verdict) -> Evidence | None:
    if reading.fault:
        return facts.DivisionByZero() if reading.fault == "zero" else facts.WorkingTooLarge()
    if reading.garbled and verdict.share:
        spans = tuple(reading.cleaned.span(at, at + 1) for at in reading.garbled[:3])
        return facts.WorkingGarbled(spans=spans)
    return None
