"""Judge an answer on each of a question's points, against the best of the point's references."""

import math
from statistics import fmean

from msgspec.structs import replace

from fewmark_shared.evidence import Evidence
from fewmark_shared.evidence import arithmetic as facts
from fewmark_shared.records import Point, Question
from fewmark_worker.arithmetic.amounts.units import Number, magnitude
from fewmark_worker.arithmetic.journal.entries import Entry, entry_of, mark_entry
from fewmark_worker.arithmetic.judge.claims import Claims, QuestionContext
from fewmark_worker.arithmetic.judge.marking import Comparison
from fewmark_worker.arithmetic.judge.matching import Match
from fewmark_worker.arithmetic.read.statements import ParsedText, read
from fewmark_worker.arithmetic.read.vocabulary import Vocabulary
from fewmark_worker.arithmetic.reference.question import parse_question
from fewmark_worker.arithmetic.reference.targets import Solution, Target, solution_of
from fewmark_worker.checks.result import PROSE, CheckResult, Findings, best_of


class Rules:
    """Reads the question and its references once."""

    def __init__(self, question: Question) -> None:
        self._points = question.points
        self._asked = parse_question(question.text)
        if len(question.points) > 1:  # Another point may answer the rest.
            demands = replace(self._asked.demands, unchecked="")
            self._asked = replace(self._asked, parts=0, demands=demands)
        self._schemes: list[list[Solution | Entry]] = []
        place = 0
        for point in question.points:
            schemes = [
                self._scheme(text, point, place) for text in point.references if text.strip()
            ]
            place += len(schemes[0].targets) if schemes and isinstance(schemes[0], Solution) else 0
            self._schemes.append(schemes)
        firsts = [schemes[0] if schemes else None for schemes in self._schemes]
        elsewhere = [firsts[:index] + firsts[index + 1 :] for index in range(len(firsts))]
        self._other_targets = [
            tuple(target for s in schemes if isinstance(s, Solution) for target in s.targets)
            for schemes in elsewhere
        ]
        self._other_entries = [
            tuple(s for s in schemes if isinstance(s, Entry)) for schemes in elsewhere
        ]

        references = [read(text).text for point in question.points for text in point.references]
        references += [point.name.lower() for point in question.points]
        self._setting = QuestionContext(
            self._asked,
            Vocabulary(self._asked.cleaned, *references),
            Vocabulary(self._asked.request, *references),
            shared=len(question.points) > 1,
            several=len(question.points) > 1 or place > 1,
        )

    def judge(self, text: str) -> tuple[CheckResult, ...]:
        """One result for each of the question's points."""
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
        self, claims: Claims, index: int, general: Findings, carried: dict[Number, Number]
    ) -> CheckResult:
        point = self._points[index]
        results = [
            self._entry(claims, scheme, index)
            if isinstance(scheme, Entry)
            else self._solution(claims, scheme, index, carried)
            for scheme in self._schemes[index]
        ]
        best = best_of(results)
        best = best if best.prose else _on_step(best, point)
        best = best._replace(findings=Findings(*map(float, map(max, general, best.findings))))
        if fault := _fault(claims.reading, best):
            evidence = (fault,) if claims.reading.fault else (*best.evidence, fault)
            confidence = min(best.confidence, 0.5)
            best = best._replace(
                confidence=confidence, doubt=True, evidence=evidence, unreadable=True
            )
        if len(self._points) > 1:
            return best._replace(
                evidence=tuple(replace(e, point=point.name) for e in best.evidence)
            )
        return best

    def _entry(self, claims: Claims, entry: Entry, index: int) -> CheckResult:
        result = mark_entry(claims, entry, self._other_entries[index])
        findings = Findings(right_result=result.share == 1, journal_lines=result.share)
        return (_undecided(entry.unread) if entry.unread else result)._replace(findings=findings)

    def _solution(
        self, claims: Claims, solution: Solution, index: int, carried: dict[Number, Number]
    ) -> CheckResult:
        results = []
        for target in solution.targets:
            rest = (other for other in solution.targets if other is not target)
            others: tuple[Target, ...] = (*self._other_targets[index], *rest)
            comparison = Comparison(claims, target, others, carried)
            results.append(comparison.outcome._replace(findings=comparison.findings()))
            final = comparison.final_answer
            if others and final and final.match == Match.WRONG:
                carried[final.statement.amount.face] = target.amount.face
        result = results[0] if len(results) == 1 else _combined(results) if results else PROSE
        if solution.prose:
            return _undecided(solution.unread)._replace(findings=result.findings)
        return result


def _undecided(unread: tuple[str, ...]) -> CheckResult:
    return PROSE._replace(evidence=(facts.KeyUnread(unread[:5]),)) if unread else PROSE


def _combined(results: list[CheckResult]) -> CheckResult:
    """Several results in one reference share its marks, though no marker need split them so."""
    doubt = any(result.doubt for result in results) or len({r.share == 1 for r in results}) > 1
    confidence = min(result.confidence for result in results)
    return CheckResult(
        fmean(result.share for result in results),
        min(confidence, 0.6) if doubt else confidence,
        doubt,
        tuple(dict.fromkeys(fact for result in results for fact in result.evidence)),
        tuple(piece for result in results for piece in result.unread),
        findings=Findings(*map(fmean, zip(*(result.findings for result in results), strict=True))),
    )


def _on_step(result: CheckResult, point: Point) -> CheckResult:
    """Markers differ over marks for method, but not where the step leaves none to give."""
    if result.doubt or result.confidence > 0.5:
        return result
    step = point.step or (1 if point.max_score % 1 == 0 else point.max_score % 1)
    if math.floor(result.share * point.max_score / step + 1e-9):
        return result._replace(doubt=True)
    return result._replace(confidence=0.94 if point.max_score <= step else 0.75)


def _fault(reading: ParsedText, result: CheckResult) -> Evidence | None:
    if reading.fault:
        return facts.DivisionByZero() if reading.fault == "zero" else facts.WorkingTooLarge()
    if reading.garbled and result.share:
        spans = tuple(reading.cleaned.span(at, at + 1) for at in reading.garbled[:3])
        return facts.WorkingGarbled(spans=spans)
    return None
