"""Try a key on a class's answers, with no samples and no model."""

from collections import Counter
from collections.abc import Mapping

from fewmark_shared.key_descriptions import CommonAnswer, Trial
from fewmark_shared.records import Question
from fewmark_worker.keys.answer_key import AnswerKey
from fewmark_worker.keys.points import divide
from fewmark_worker.text.forms import MAX_CHARACTERS

_MOST_TRIED = 300
"""Different texts a question: all of a school class's, and still an answer in seconds."""
_MOST_SHOWN = 5


def trial(question: Question, answers: Mapping[str, int]) -> Trial:
    """`answers` has the number of rows that give each text."""
    key = AnswerKey(divide(question).question)
    counts = Counter(answers)
    blank = counts.pop("", 0)
    tried = counts.most_common(_MOST_TRIED)
    short = [answer for text, count in tried if (answer := _short_of_full_marks(key, text, count))]
    rows = sum(count for _, count in tried)
    return Trial(
        full_marks=rows - sum(answer.count for answer in short),
        fewer_marks=sum(answer.count for answer in short if not answer.undecided),
        undecided=sum(answer.count for answer in short if answer.undecided),
        blank=blank,
        untried=counts.total() - rows,
        commonest=tuple(short[:_MOST_SHOWN]),
    )


def _short_of_full_marks(key: AnswerKey, text: str, count: int) -> CommonAnswer | None:
    checks = key.judge(text[:MAX_CHARACTERS])
    undecided = len(text) > MAX_CHARACTERS or any(
        check.prose or check.needs_review or check.unreadable for check in checks
    )
    lacking = [check for check in checks if check.share < 1 or check.needs_review]
    if not (undecided or lacking):
        return None
    evidence = tuple(fact for check in lacking for fact in check.evidence)
    return CommonAnswer(text, count, undecided, evidence)
