"""Tell a key's answer from the explanation, the syllabus note and the hint printed with it."""

import re

from fewmark_worker.text.chinese import simplified

_RANKS = {
    "答案": 0, "参考答案": 0, "正确答案": 0, "标准答案": 0, "answer": 0,
    "解答": 2, "详解": 2, "solution": 2, "解析": 3, "答案解析": 3, "explanation": 3,
}  # fmt: skip
_UNHEADED = 1
_ASIDES = "考点|提示|分析|点评|点睛|知识点|专题|难度|思路|hint|guidance|examiner's tip"
_NAMES = "|".join([*sorted(_RANKS, key=len, reverse=True), _ASIDES])
_HEADING = re.compile(
    rf"[【\[](?P<a>{_NAMES})[】\]][:：}}]?|(?<![^\n。])[ \t]*(?P<b>{_NAMES}) ?[:：]", re.IGNORECASE
)
_LABEL_AT_END = re.compile(r"[(（](?:\d\d?|[a-zⅠ-Ⅹ]{1,3})[)）]\s*$")
_POINTS_ELSEWHERE = re.compile(r"见(?:解析|详解|解答)|^略?$")


def answer_section(reference: str) -> str:
    """The answer as it is printed or, where that only says `见解析`, the solution."""
    headings = list(_HEADING.finditer(simplified(reference)))
    if not headings:
        return reference
    ends = [*(heading.start() for heading in headings[1:]), len(reference)]
    opening = reference[: headings[0].start()]
    label = _label_ending(opening)
    sections = {_UNHEADED: opening.removesuffix(label)}
    for heading, end in zip(headings, ends, strict=True):
        body = reference[heading.end() : end]
        following = _label_ending(body) if end < len(reference) else ""
        # In `(1)【答案】…【解析】…(2)【答案】…`, each label goes with the next answer.
        if (rank := _RANKS.get((heading["a"] or heading["b"]).lower())) is not None:
            sections[rank] = f"{sections.get(rank, '')}\n{label}{body.removesuffix(following)}"
        label = following or ("" if rank == 0 else label)
    texts = (sections[rank].strip("\n }") for rank in sorted(sections))
    return next((text for text in texts if not _POINTS_ELSEWHERE.search(text.strip())), reference)


def _label_ending(text: str) -> str:
    return label[0] if (label := _LABEL_AT_END.search(text)) else ""
