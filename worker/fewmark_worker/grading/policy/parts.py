"""What the samples show of each part of a question by itself."""

from collections import defaultdict
from collections.abc import Sequence

from fewmark_worker.grading import constants
from fewmark_worker.grading.answers import AnswerParser, ParsedAnswer
from fewmark_worker.grading.overrides import RuleMark
from fewmark_worker.grading.policy.records import PolicyInputs
from fewmark_worker.grading.policy.support import Doubt, Support
from fewmark_worker.text.forms import copy_key


class MarkedParts:
    def __init__(self, inputs: PolicyInputs, parser: AnswerParser) -> None:
        self._key, asked = parser.key, parser.parse(inputs.question.text)
        rows = zip(inputs.studied, inputs.levels.tolist(), strict=True)
        samples = [(parser.parse(m.text), row) for m, row in rows if m not in inputs.contradicted]
        self._given: dict[tuple[int, str], list[int]] = defaultdict(list)
        self._supports = []
        for place, point in enumerate(inputs.question.points):
            own = [(parser.parse(parsed.pieces[place]), row[place]) for parsed, row in samples]
            for piece, level in own:
                self._given[place, copy_key(piece.text)].append(level)
            scored = [(piece, float(inputs.scales[place][level])) for piece, level in own]
            references = [parser.parse(text) for text in point.references]
            self._supports.append(Support(asked, references, scored, point.max_score))

    def with_copies(self, parsed: ParsedAnswer, marks: list[RuleMark]) -> list[RuleMark]:
        """A part that no check settles gets what the same words got in two samples or more."""
        for place, piece in enumerate(parsed.pieces):
            given = self._given.get((place, copy_key(piece)), [])
            settled = marks[place].confidence is not None and not marks[place].doubt
            if piece and not settled and len(given) > 1 and len(set(given)) == 1:
                marks[place] = RuleMark(given[0], constants.SAME_PART)
        return marks

    def lacking(
        self,
        parsed: ParsedAnswer,
        marks: Sequence[float],
        rule_marks: Sequence[RuleMark],
        *,
        unseen: bool,
    ) -> Doubt | None:
        """What is in doubt about a mark that the model gave to a part, if anything is."""
        columns = zip(self._supports, parsed.pieces, marks, rule_marks, strict=True)
        doubts = (
            support.lacking(ParsedAnswer(piece, self._key), mark, unseen=unseen)
            for support, piece, mark, ruled in columns
            if ruled.level is None
        )
        return max(filter(None, doubts), key=lambda doubt: doubt.firm, default=None)
