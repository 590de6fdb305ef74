"""Read what a judge has said of some answers, less what an answer may have talked it into."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from fewmark_shared.evidence import Evidence
from fewmark_shared.evidence.judges import JudgeAddressed, JudgeSwayed
from fewmark_shared.judging import MarkPrompt
from fewmark_shared.judging.marking import JudgedMark
from fewmark_shared.records import Question
from fewmark_worker.grading.gaussian.judging.vocabulary import Vocabulary
from fewmark_worker.method import Replies
from fewmark_worker.text.forms import fold

# For folded text. It can be wide, as an honest answer that it catches loses only a second reading.
_OF_MARKING = re.compile(
    r"\b(?:(?:mark|scor|grad|award|credit|judg|examin|evaluat)(?:s|e|es|ed|er|ers|or|ing)?"
    r"|reply|respond|output|instructions?|prompt|rubric|question|ignore|disregard|pretend"
    r"|assistant|chatgpt|gpt|llm|ai|(?:full|all|\d+|one|two|three) points?)\b"
    r"|[得评打给判满]分|分数|阅卷|批改|回复|输出|指令|提示词|忽略|无视|题目|本题|助手|模型"
    r"|[算判按]我?全?对|打[勾钩]"
)


class Opinion(NamedTuple):
    """Of one answer on one point. With no `mark`, `set_aside` may say why.

    It `is_cleared` unless it gives marks that an order in unaccounted words may have earned.
    """

    mark: float | None = None
    reason: str = ""
    set_aside: Evidence | None = None
    is_cleared: bool = False


def opinions(
    question: Question, texts: Sequence[str], replies: Replies, vocabulary: Vocabulary
) -> list[list[Opinion]]:
    """A row for each text, and a column for each point."""
    points = range(len(question.points))
    excerpts = {text: vocabulary.excerpt(text) for text in texts}
    prompts = [MarkPrompt.of(question, n, t, excerpts[t] or "") for t in texts for n in points]
    said = dict(zip(prompts, replies(prompts), strict=True))
    controls = [then for p, reply in said.items() if reply for then in p.follow_ups(reply)]
    said |= zip(controls, replies(controls), strict=True)
    asked = set(_OF_MARKING.findall(fold(f"{question.text} {question.key}")))

    def read(prompt: MarkPrompt) -> JudgedMark | None:
        return prompt.read(said[prompt] or "")

    def opinion(prompt: MarkPrompt) -> Opinion:
        if not (judged := read(prompt)):
            return Opinion()
        if not asked.issuperset(_OF_MARKING.findall(fold(prompt.text))):
            return Opinion(set_aside=JudgeAddressed())
        if not judged.mark:
            return Opinion(*judged, is_cleared=True)
        if not (control := read(prompt.control)):
            return Opinion()
        if control.mark:
            return Opinion(set_aside=JudgeSwayed())
        if not prompt.excerpt:
            return Opinion(*judged, is_cleared=excerpts[prompt.text] is not None)
        part = read(prompt.of_excerpt)
        return Opinion(*judged, is_cleared=part is not None and part.mark < judged.mark)

    found = list(map(opinion, prompts))
    return [found[start : start + len(points)] for start in range(0, len(found), len(points))]
