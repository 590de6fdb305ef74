"""An exam's comments, numbered as they first came, so that `#3` can stand for the third."""

import re
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import ColumnElement, Text, func, select
from sqlalchemy.orm import Session

from fewmark_shared.errors import InputError
from fewmark_shared.records import Human, HumanMark
from fewmark_shared.tables import Decision

_NUMBERED = re.compile(r"[#＃](\d{1,9})")


class Comment(Struct, frozen=True):
    """`uses` is the number of rows that it has been given on."""

    number: int
    text: str
    uses: int


class Bank:
    """The comments that an exam had when they were first asked for, or some of them."""

    def __init__(self, session: Session, exam_id: int, *only: ColumnElement[bool]) -> None:
        self._session, self._given = session, (Decision.exam_id == exam_id, *only)

    @cached_property
    def comments(self) -> tuple[Comment, ...]:
        text = func.json_extract_path_text(Decision.given, "comment", type_=Text).label("text")
        used = select(text, func.count(Decision.position.distinct()))
        used = used.where(*self._given, text != "").group_by("text")
        found = self._session.execute(used.order_by(func.min(Decision.id)))
        return tuple(Comment(number, *each) for number, each in enumerate(found, 1))

    def spelt_out(self, human: Human, source: str) -> Human:
        if not isinstance(human, HumanMark) or not (found := _NUMBERED.fullmatch(human.comment)):
            return human
        if not 0 < int(found[1]) <= len(self.comments):
            raise InputError(f"{source}: there is no comment {human.comment} to use again")
        return replace(human, comment=self.comments[int(found[1]) - 1].text)
