"""Cut a job's stages into tasks, each a few seconds of work."""

import math
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from sqlalchemy import func, insert, select
from sqlalchemy.orm import Session

from fewmark_shared.queues import Action, Queue
from fewmark_shared.store import inputs
from fewmark_shared.tables import InputSubject, Item, Job, Judge, Task, Version


class Stage(NamedTuple):
    """`subjects` are the positions of those to work on, if not all."""

    action: Action
    version: Version
    subjects: Collection[int] | None = None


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
    subjects = inputs.subjects(session, job.input_id)
    for stage, (action, version, among) in enumerate(stages):
        queue = _queue(session, job, action, version)
        budget = version.method.chunk_cost * scale
        common = {"stage": stage, "action": action, "queue": queue, "version_id": version.id}
        if action == "judge":  # One task, so that its judge's limits hold for the whole job.
            planned.append(common | {"start": 0, "stop": 1, "rows": sum(s.rows for s in subjects)})
            continue
        for run in _runs(subjects, among):
            if action == "apply":
                chunks = _packed(_of_items(session, run, budget), budget)
            else:
                joint = action == "fit" and version.method.joint
                # In a regrade a large subject is a task by itself, which goes to its own worker.
                most = budget / _GRAINS if job.parent_id else budget
                chunks = _packed(_of_subjects(run), math.inf if joint else most)
            planned += [common | {"start": a, "stop": b, "rows": rows} for a, b, rows, _ in chunks]
    session.execute(insert(Task).values(job_id=job.id), planned)


def _queue(session: Session, job: Job, action: Action, version: Version) -> Queue:
    if action == "judge" and version.options.judge:
        judge = session.get(Judge, version.options.judge.name)
        return "judging" if judge and judge.settings.url else version.kind
    trains = action == "fit" and (version.method.fine_tunes or job.kind == "train")
    return "training" if trains else version.kind


def _runs(
    subjects: Sequence[InputSubject], among: Collection[int] | None
) -> list[list[InputSubject]]:
    """The chosen subjects, in runs of neighbours: a task covers one range."""
    runs = groupby(subjects, lambda each: among is None or each.position in among)
    return [list(run) for is_chosen, run in runs if is_chosen]


def _of_items(session: Session, run: Sequence[InputSubject], budget: float) -> list[_Chunk]:
    start = next((subject.first_item for subject in run if subject.items), 0)
    stop = start + sum(subject.items for subject in run)
    cost = Item.size + _COST_OF_TEXT
    grain = func.sum(cost).over(order_by=Item.number) // max(1, int(budget / _GRAINS))
    items = (
        select(Item.number, Item.rows, cost.label("cost"), grain.label("grain"))
        .where(Item.input_id == run[0].input_id, Item.number.between(start, stop - 1))
        .subquery()
    )
    first, sums = func.min(items.c.number), (func.sum(items.c.rows), func.sum(items.c.cost))
    grains = select(first, func.max(items.c.number) + 1, *sums).group_by(items.c.grain)
    return [_Chunk(*grain) for grain in session.execute(grains.order_by(first))]


def _of_subjects(run: Sequence[InputSubject]) -> list[_Chunk]:
    return [
        _Chunk(
            s.position, s.position + 1, s.rows, s.size + s.items * _COST_OF_TEXT + _COST_OF_SUBJECT
        )
        for s in run
    ]


def _packed(pieces: Sequence[_Chunk], budget: float) -> Iterator[_Chunk]:
    """The last tasks take half of what is left each, so that the workers finish together."""
    left, first, rows, cost = sum(piece.cost for piece in pieces), 0, 0, 0
    for number, piece in enumerate(pieces, 1):
        rows, cost = rows + piece.rows, cost + piece.cost
        if cost >= max(budget / _GRAINS, min(budget, left / 2)) or number == len(pieces):
            yield _Chunk(pieces[first].start, piece.stop, rows, cost)
            left, first, rows, cost = left - cost, number, 0, 0
