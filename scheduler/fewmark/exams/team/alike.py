"""Find the answers that are like one, for a marker to read and mark together."""

import re
from collections import defaultdict
from collections.abc import Collection

from msgspec import Struct
from rapidfuzz import fuzz, process, utils
from sqlalchemy.orm import Session

from fewmark.exams.team.answers import open_to_suggestion, outcomes_at
from fewmark.jobs import reading
from fewmark_shared.records import Labelling
from fewmark_shared.tables import InputRow, Job

_MOST_TEXTS = 20
_MOST_COPIES = 50
_LEAST_LIKENESS = 60
"""Of 100. Lower offers more to mark at once, and more to take out."""
_CANDIDATES = 200
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")


class LikeAnswer(Struct, frozen=True):
    """The rows with one text. It is `ticked` if it has the same suggestion and numbers."""

    numbers: tuple[int, ...]
    text: str
    ticked: bool


def find(
    session: Session, job: Job, subject: int, position: int, but: Collection[int]
) -> list[LikeAnswer]:
    """Among the rows in review that no one has marked, the most alike first.

    Texts to label are alike if the machine gives them one label, whatever their words.
    """
    own = outcomes_at(session, job, [position])[position]
    is_text = isinstance(own.result, Labelling)
    waiting = reading.with_status(session, job, "review", InputRow.position, InputRow.row)
    rows: dict[str, list[int]] = defaultdict(list)
    for other, row in session.execute(waiting.where(InputRow.subject == subject)):
        if other != position and other not in but and not row.exported_zero:
            rows[row.text.text].append(other)
    nearest = process.extract(
        own.row.text.text,
        list(rows),
        scorer=fuzz.token_sort_ratio,
        processor=utils.default_process,
        limit=_CANDIDATES,
        score_cutoff=0 if is_text else _LEAST_LIKENESS,
    )
    copies = {text: rows[text][:_MOST_COPIES] for text, _, _ in nearest}
    outcomes = open_to_suggestion(session, job, [each for own in copies.values() for each in own])
    found = []
    for text, positions in copies.items():
        if not (unmarked := tuple(each for each in positions if each in outcomes)):
            continue
        is_same = outcomes[unmarked[0]].result.value == own.result.value
        has_same_numbers = _NUMBER.findall(text) == _NUMBER.findall(own.row.text.text)
        if is_same or not is_text:
            found.append(LikeAnswer(unmarked, text, is_same and (is_text or has_same_numbers)))
    return found[:_MOST_TEXTS]
