"""Cut a job's stages into tasks, each a few seconds of work."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import func, insert, select
from sqlalchemy.orm import Session

from fewmark_shared.queues import Action, Queue
from fewmark_shared.store import inputs
from fewmark_shared.tables import Item, Job, Task, Version

Stage = tuple[Action, Version]


class _Chunk(NamedTuple):
    """A range of items or of subjects, with the rows that it covers."""

    start: int
    stop: int
    rows: int
    cost: int


# Work is counted in bytes of text, plus so much for each text and each subject. A task's budget
# is its method's `chunk_cost`; FEWMARK_CHUNK_SCALE raises that for faster machines.
_COST_OF_TEXT = 40
_COST_OF_SUBJECT = 2_000
_GRAINS = 8
"""The smallest tasks come to a budget over this."""


def add_tasks(session: Session, job: Job, stages: Sequence[Stage], scale: float) -> None:
    planned: list[dict[str, Any]] = []
    for stage, (action, version) in enumerate(stages):
        trains = action == "fit" and (version.method.fine_tunes or job.kind == "train")
        queue: Queue = "training" if trains else version.kind
        budget = version.method.chunk_cost * scale
        if action == "apply":
            chunks = _packed(_of_items(session, job.input_id, budget), budget)
        else:
            joint = action == "fit" and version.method.joint
            chunks = _packed(_of_subjects(session, job.input_id), math.inf if joint else budget)
        common = {"stage": stage, "action": action, "queue": queue, "version_id": version.id}
        planned += [common | {"start": a, "stop": b, "rows": rows} for a, b, rows, _ in chunks]
    session.execute(insert(Task).values(job_id=job.id), planned)


def _of_items(session: Session, input_id: int, budget: float) -> list[_Chunk]:
    cost = Item.size + _COST_OF_TEXT
    grain = func.sum(cost).over(order_by=Item.number) // max(1, int(budget / _GRAINS))
    items = (
        select(Item.number, Item.rows, cost.label("cost"), grain.label("grain"))
        .where(Item.input_id == input_id)
        .subquery()
    )
    first, sums = func.min(items.c.number), (func.sum(items.c.rows), func.sum(items.c.cost))
    grains = select(first, func.max(items.c.number) + 1, *sums).group_by(items.c.grain)
    return [_Chunk(*grain) for grain in session.execute(grains.order_by(first))]


def _of_subjects(session: Session, input_id: int) -> list[_Chunk]:
    return [
        _Chunk(
            s.position, s.position + 1, s.rows, s.size + s.items * _COST_OF_TEXT + _COST_OF_SUBJECT
        )
        for s in inputs.subjects(session, input_id)
    ]


def _packed(pieces: Sequence[_Chunk], budget: float) -> Iterator[_Chunk]:
    """The last tasks take half of what is left each, so that the workers finish together."""
    left, first, rows, cost = sum(piece.cost for piece in pieces), 0, 0, 0
    for number, piece in enumerate(pieces, 1):
        rows, cost = rows + piece.rows, cost + piece.cost
        if cost >= max(budget / _GRAINS, min(budget, left / 2)) or number == len(pieces):
            yield _Chunk(pieces[first].start, piece.stop, rows, cost)
            left, first, rows, cost = left - cost, number, 0, 0
