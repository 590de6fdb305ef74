"""The columns of each kind of file, and the other headers that people give them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from unicodedata import normalize

from fewmark.files.cells import quoted, tidy
from fewmark_shared.errors import InputError

ABSENT = -1
"""The place of a column that a table lacks. Every record ends in an empty cell for it."""

REVIEW = "Review"
"""The workbook's sheet of rows to review."""

CHECKSUM = "checksum"
STAMP = "as_written"
BY_POINT = re.compile(r"(score|得分|machinescore)(:.+|#\d+)")
"""The key of a column of marks for one point: by its name, or by its place in the question."""

_IGNORED = re.compile(r"[\s_\-*\ufeff\u200b]+|[.:]\s*$")


@lru_cache(maxsize=2**14)
def key(header: str) -> str:
    """`Question ID`, `question_id` and `QuestionId` are one header."""
    return _IGNORED.sub("", normalize("NFKC", header).casefold())


def keys(headers: str) -> frozenset[str]:
    return frozenset(map(key, headers.split(","))) - {""}


def place_of(wanted: frozenset[str], header: Sequence[str]) -> int:
    return next((i for i, name in enumerate(header) if key(name) in wanted), ABSENT)


@dataclass(frozen=True)
class Schema:
    """`aliases` gives each of our columns its other headers; `chosen` is the user's mapping."""

    required: tuple[str, ...]
    aliases: Mapping[str, str]
    chosen: Mapping[str, str] = field(default_factory=dict)
    of_marks: bool = False
    """The file is read only for its marks, so a row may be there once for each marker."""

    def choosing(self, columns: Mapping[str, str], others: Sequence[str] = ()) -> "Schema":
        """`others` are names besides our columns that the user may map."""
        for name in columns:
            if name not in self.aliases and name not in others:
                known = ", ".join([*self.aliases, *others[:10]])
                raise InputError(f"cannot map a column to {quoted(name)}: choose from {known}")
        return replace(self, chosen={name: tidy(header) for name, header in columns.items()})

    def candidates(self, header: Sequence[str]) -> dict[str, list[int]]:
        """Where each column may be: as the user says, else by our name, else by an alias."""
        places: dict[str, list[int]] = {}
        for i, name in enumerate(header):
            places.setdefault(key(name), []).append(i)
        found = {}
        for name, title in self.chosen.items():
            matching = places.get(key(title), [])
            found[name] = [i for i in matching if header[i] == title] or matching
        for title in self.chosen.values():
            places.pop(key(title), None)
        for name, aliases in self._keys.items():
            by_alias = sorted(i for alias in aliases for i in places.get(alias, ()))
            found.setdefault(name, places.get(key(name)) or by_alias)
        return found

    def rate(self, header: Sequence[str]) -> tuple[bool, int]:
        """Whether a row will do as the header, and how many known columns it has.

        A sheet that people have marked is never passed over, whatever else it has lost.
        """
        found = {name for name, places in self.candidates(header).items() if places}
        marked = not found.isdisjoint(("human_score", "human_label"))
        return marked or found.issuperset(self.required), len(found)

    @cached_property
    def _keys(self) -> dict[str, frozenset[str]]:
        return {name: keys(aliases) for name, aliases in self.aliases.items()}


_QUESTION_ID = "question no, question number, qid, 题号, 题目编号, 试题编号, 题目id, 問題編號, 題號"
_MAX_SCORE = "max, max mark, max marks, max points, maximum, out of, full marks, 满分, 分值, 滿分"
_REFERENCE = (
    "reference answer, model answer, right answer, correct answer, 参考答案, 标准答案, 正确答案"
)
_ENTITY = {"entity": "实体", "concept": "概念"}
_LABEL = "category, 标签, 类别, 分类"
_COMMENT = "comments, feedback, marker comment, teacher comment, 评语, 批注, 反馈, 教师评语, 評語"
_RESULT = dict.fromkeys(
    ("status", "confidence", "explanation", "model_version", STAMP, CHECKSUM), ""
)

QUESTIONS = Schema(
    required=("question_id", "reference", "max_score"),
    aliases={
        "question_id": f"{_QUESTION_ID}, id, 编号",
        "question": "question text, prompt, 题目, 题干, 问题, 试题, 題目",
        "point": "marking point, 得分点, 采分点, 评分点, 要点",
        "reference": f"{_REFERENCE}, reference 1, answer, answer key, 答案, 参考答案1, 參考答案",
        "max_score": f"{_MAX_SCORE}, points, marks, score, 分数",
        "step": "步长, 给分间隔",
        "tolerance": "容差, 误差, 允许误差",
    },
)
ANSWERS = Schema(
    required=("question_id", "answer"),
    aliases={
        "answer_id": "response id, 作答编号, 答案编号, 答卷编号",
        "question_id": _QUESTION_ID,
        "answer": "response, student answer, answer text, 作答, 作答内容, 学生作答, 学生答案, "
        "答案, 回答",
        "student_id": "student number, student no, candidate id, candidate number, 学号, 考号, "
        "准考证号, 考生号, 學號",
        "attempt": "attempt number, 作答次数, 尝试次数",
        # Not `grade`, which may be a school year, nor `points`, which may be the maximum.
        "score": "mark, marks, 得分, 分数, 评分, 人工评分, 分數",
        "marker": "grader, rater, 阅卷人, 评卷人, 评分人, 阅卷老师",
        "this_student_only": "仅限该生, 僅限該生",
        "comment": _COMMENT,
        "max_score": "",
        "machine_score": "",
        "human_score": "",
        **_RESULT,
    },
)
TEXTS = Schema(
    required=("text",),
    aliases={
        "id": "text id, 编号, 序号",
        "text": "content, sentence, headline, title, message, 文本, 内容, 正文, 标题",
        "label": _LABEL,
        **_ENTITY,
        "input_entity": "",
        "input_concept": "",
        "machine_label": "",
        "human_label": "",
        **_RESULT,
    },
)
LABELS = Schema(
    required=("label",),
    aliases={
        "label": f"{_LABEL}, name, class, 名称",
        "words": "label words, keywords, 标签词, 关键词",
        "description": "definition, 描述, 说明",
    },
)
KNOWLEDGE = Schema(required=("entity", "concept"), aliases=_ENTITY)

FAMILY_NAME = keys("last name, surname, 姓, 姓氏")
GIVEN_NAME = keys("first name, 名, 名字")
NAME = keys(
    "name, student, student name, full name, pupil, 考生, 考生姓名, 姓名, 学生, 学生姓名, 名称, "
    "your name, your full name, what is your name?, name2, 你的姓名, 您的姓名"
)
EMAIL = keys(
    "email, email address, email地址, 邮箱, 邮箱地址, 电子邮件, 电子邮箱, 电子邮件地址, 電子郵件, "
    "電子郵件地址, 電子郵件信箱"
)
SECTION = keys("section, class, group, 班级, 班級")
STUDENT_ID = keys(f"student_id, {ANSWERS.aliases['student_id']}")
BARE_ID = keys("id, 编号")
SCORE = keys(f"score, {ANSWERS.aliases['score']}")
COMMENT = keys(f"comment, {_COMMENT}")
SUMMARY = keys(
    "total, totals, average, overall average, group average, 合计, 总计, 总分, 平均, 平均分, "
    "总平均, 总平均分"
)
"""What a row of sums under a table is called."""
PERSONAL = NAME | EMAIL | SECTION | STUDENT_ID | FAMILY_NAME | GIVEN_NAME
