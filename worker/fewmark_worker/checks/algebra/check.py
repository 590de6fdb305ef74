"""Judge an answer: read it in each way that it can be read, and word what was found."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

from fewmark_shared.evidence import Evidence, algebra, arithmetic
from fewmark_worker.checks.algebra.kinds.base import Finding, Match, Target, demanded
from fewmark_worker.checks.algebra.kinds.coordinates import Coordinates
from fewmark_worker.checks.algebra.question import Question
from fewmark_worker.checks.algebra.reading.lines import Parsed, parse
from fewmark_worker.checks.algebra.reading.notation import Ambiguity, Notation
from fewmark_worker.checks.algebra.reading.outline import outlines
from fewmark_worker.checks.algebra.reading.tokens import Kind, tokenize
from fewmark_worker.checks.base import cannot_tell, right, wrong
from fewmark_worker.checks.result import CheckResult

MAX_READINGS = 8

_SURELY_WRONG = (Match.WRONG, Match.WRONG_FORM, Match.MISSING, Match.EXTRA)
_EVIDENCE = {
    Match.OTHER_FORM: algebra.EquivalentInOtherForm,
    Match.NOT_WORKED_OUT: algebra.EquivalentInOtherForm,
    Match.WRONG_FORM: arithmetic.WrongForm,
    Match.NEAR: arithmetic.WrongRounding,
    Match.UNKNOWN: algebra.AlgebraNotCompared,
    Match.MISSING: algebra.SolutionsMissing,
    Match.EXTRA: algebra.SolutionsExtra,
    Match.WRONG: arithmetic.WrongResult,
}
_GUESS = {Match.RIGHT: 1, Match.OTHER_FORM: 1, Match.NOT_WORKED_OUT: 0.5, Match.NEAR: 0.5}


def other_readings(met: frozenset[Ambiguity]) -> Iterator[frozenset[Ambiguity]]:
    """Each ambiguity read the other way, alone and then in pairs."""
    ordered = sorted(met, key=lambda ambiguity: ambiguity.value)
    flips = [frozenset(chosen) for size in (1, 2) for chosen in combinations(ordered, size)]
    return iter(flips[:MAX_READINGS])


def find(targets: tuple[Target, ...], parsed: Parsed, question: Question) -> Finding | None:
    if not parsed.statements:
        return None
    findings = (target.find(parsed.statements, question) for target in targets)
    return next(filter(None, findings), None)


@dataclass(frozen=True)
class AlgebraCheck:
    expected: str
    targets: tuple[Target, ...]
    question: Question
    notation: Notation
    key_ambiguities: frozenset[Ambiguity]
    """An answer that writes these as the key does means what the key means."""
    other_targets: tuple[tuple[Target, ...], ...]
    """The key, read in its other ways."""

    @property
    def kind(self) -> str:
        return self.targets[0].kind

    @property
    def accepts(self) -> tuple[str, ...]:
        return (self.expected,)

    @property
    def demands(self) -> tuple[str, ...]:
        values = self.targets[0].values
        return tuple(dict.fromkeys(f for value in values for f in demanded(value, self.question)))

    def has_unknown_words(self, answer: str) -> bool:
        """If so, `judge` cannot tell. This stops at the first, so it is far quicker on prose."""
        return any(token.kind is Kind.UNREAD for token in tokenize(answer, self.notation))

    def judge(self, answer: str) -> CheckResult:
        try:
            parsed = parse(answer, self.notation)
            finding = find(self.targets, parsed, self.question)
            doubts = list(self._doubts(answer, parsed, finding))
        except OverflowError:
            return cannot_tell(0, arithmetic.WorkingTooLarge())
        if finding is None:
            return cannot_tell(0, *doubts or [arithmetic.NoResult(self.expected)])
        evidence = [self._result(answer, finding), *_false_line(answer, finding)]
        if finding.match is Match.RIGHT and len(evidence) == 1 and not doubts:
            return right(*evidence)
        if finding.match in _SURELY_WRONG and not doubts:
            return wrong(*evidence)
        return cannot_tell(_GUESS.get(finding.match, 0), *evidence, *doubts)

    def _result(self, answer: str, finding: Finding) -> Evidence:
        result, spans = answer[slice(*finding.span)], (finding.span,)
        if finding.match is Match.RIGHT:
            return arithmetic.RightResult(result, spans=spans)
        if finding.match is Match.RIVAL:
            return arithmetic.ResultOnlyAppears(self.expected, spans=spans)
        return _EVIDENCE[finding.match](result, self.expected, spans=spans)

    def _doubts(self, answer: str, parsed: Parsed, finding: Finding | None) -> Iterator[Evidence]:
        if parsed.unread:
            texts = tuple(answer[start:end] for start, end in parsed.unread)
            yield algebra.AlgebraNotRead(texts, spans=tuple(parsed.unread))
        if finding is None or parsed.unread:
            return
        result = answer[slice(*finding.span)]
        is_refused = finding.match in _SURELY_WRONG
        is_mistyped = is_refused and not finding.match.is_equal and self._looks_like_key(result)
        is_margin = is_refused and self.kind == "interval" and "±" in result  # 50 ± 2
        if is_mistyped or is_margin or self._is_ambiguous(answer, parsed, finding.match):
            yield algebra.AlgebraAmbiguous(result, spans=(finding.span,))
        cues = self.question.cues
        # A wrong result may still come with the reasons or the sketch that earn marks.
        if "other_demand" in cues:
            yield algebra.AlgebraDemandNotChecked(cues["other_demand"])
        if "open_ended" in cues and is_refused:
            yield algebra.OtherAnswersPossible(cues["open_ended"])
        if finding.match is not Match.RIGHT:
            return
        for span in [span for span, is_true in finding.working if is_true is None][:1]:
            yield algebra.LineNotChecked(answer[slice(*span)], spans=(span,))
        if "working" in cues and not finding.working:
            yield arithmetic.WorkingMissing(result, spans=(finding.span,))
        if "unit" in cues and not parsed.has_unit:
            yield algebra.AlgebraDemandNotChecked(cues["unit"])

    def _looks_like_key(self, result: str) -> bool:
        has_brackets = self.kind == "interval" or isinstance(self.targets[0], Coordinates)
        ours, theirs = (
            outlines(text, self.notation, brackets=has_brackets) for text in (result, self.expected)
        )
        return bool(ours & theirs)

    def _is_ambiguous(self, answer: str, parsed: Parsed, match: Match) -> bool:
        """Whether another reading of the answer, or of the key, turns the verdict."""
        if match is Match.RIGHT:
            met = frozenset(a for a in parsed.ambiguities - self.key_ambiguities if not a.has_rule)
        elif match in _SURELY_WRONG:
            met = parsed.ambiguities
        else:
            return False
        readings = [parse(answer, self.notation, flipped) for flipped in other_readings(met)]
        others = [
            find(self.targets, other, self.question) for other in readings if not other.unread
        ]
        if match is Match.RIGHT:
            return any(other and other.match is not Match.RIGHT for other in others)
        others += [find(targets, parsed, self.question) for targets in self.other_targets]
        return any(other and other.match in _GUESS for other in others)


def _false_line(answer: str, finding: Finding) -> list[Evidence]:
    spans = [span for span, is_true in finding.working if is_true is False]
    return [algebra.FalseLine(answer[slice(*span)], spans=(span,)) for span in spans[:1]]
