"""Read together the points that are a term each, as one answer names them all."""

import re
import unicodedata
from collections.abc import Sequence

from fewmark_shared.evidence.checks import ContrastingTerm, ItemsCounted, RightTerm, SeveralOffered
from fewmark_shared.language import HAN
from fewmark_worker.checks import terms
from fewmark_worker.checks.base import Check, cannot_tell, right
from fewmark_worker.checks.result import PROSE, CheckResult
from fewmark_worker.text.forms import negations

_LEAD = re.compile(rf"([{HAN}]{{2,40}}?)(?:什么|哪)")


class TermPoints:
    """`checks` has those of each point of one part."""

    def __init__(self, checks: Sequence[Sequence[Check]], question: str) -> None:
        self._places = [p for p, own in enumerate(checks) if any(c.kind == "term" for c in own)]
        self._all = None
        if len(self._places) == len(checks) == sum(map(len, checks)) > 1:
            each = tuple(own[0].accepts[0] for own in checks)
            listed = terms.read("; ".join(each), question)
            self._all = listed if listed and listed.accepts == each else None
        lead = _LEAD.search(question)
        self._lead = lead[1] if lead else ""

    def apart(self, results: Sequence[CheckResult]) -> list[CheckResult]:
        """One point's term is not a wrong answer to another, nor sure to be meant for its own."""
        if len(self._places) < 2:
            return list(results)
        facts = [(p, f) for p in self._places for f in results[p].evidence if f.spans]
        named = [(p, set(f.spans)) for p, f in facts if isinstance(f, RightTerm | SeveralOffered)]
        held = [
            (p, set(f.spans)) for p, f in facts if isinstance(f, ContrastingTerm | SeveralOffered)
        ]
        unsure = {p for a, one in named for b, two in held if a != b and one & two for p in (a, b)}
        return [
            _open(result) if place in unsure else result for place, result in enumerate(results)
        ]

    def as_list(self, text: str, results: Sequence[CheckResult]) -> list[CheckResult]:
        """Credit an answer that only lists the terms, in the key's order: surely if it has all."""
        if not self._all:
            return list(results)
        listed = self._all.judge(self._without_lead(text))
        hits = {fact.expected: fact for fact in listed.evidence if isinstance(fact, RightTerm)}
        numbers = [unicodedata.numeric(number) for number in re.findall(r"[1-9①-⑨]", text)]
        in_order = [*hits] == [term for term in self._all.accepts if term in hits]
        says_more = any(not isinstance(f, RightTerm | ItemsCounted) for f in listed.evidence)
        if says_more or not in_order or numbers != sorted(numbers):
            return list(results)
        if len(hits) == len(results) and not listed.needs_review:
            return [_right(hit) for hit in hits.values()]
        return [
            cannot_tell(1, hits[term]) if result.prose and term in hits else result
            for term, result in zip(self._all.accepts, results, strict=True)
        ]

    def _without_lead(self, text: str) -> str:
        """`需要光和水` opens with the words that lead up to the 哪些 of its question."""
        for length in range(len(self._lead), 1, -1):
            before, words = self._lead[:-length], self._lead[-length:]
            if text.startswith(words) and not negations(before):
                return " " * length + text[length:]
        return text


def _open(result: CheckResult) -> CheckResult:
    found = [fact for fact in result.evidence if isinstance(fact, RightTerm)]
    return PROSE._replace(evidence=tuple(found))


def _right(hit: RightTerm) -> CheckResult:
    result = right(hit)
    return result._replace(findings=result.findings._replace(right_result=1.0))
