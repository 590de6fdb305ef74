"""Two markers who hand in their marks at once, and a fault in the middle of recording them."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import psycopg
from sqlalchemy import func, select

from fewmark_shared.tables import Decision
from tests.support.csv_files import read, write
from tests.support.deployment import Command, Deployment, until
from tests.support.faults.workload import Work

_EXAM = "marking"
_ROWS_A_ROUND = 6
_IS_WRITING = "SELECT 1 FROM pg_locks WHERE relation = 'decisions'::regclass AND NOT granted"


class Marking:
    """`revive` starts any part of the deployment that a fault has stopped."""

    def __init__(self, deployment: Deployment, work: Work, revive: Callable[[], None]) -> None:
        self._deployment, self._revive = deployment, revive
        _, questions, answers, *options = work.words
        rows = [row for row in read(Path(answers)) if not row["score"]][-60:]
        self._unmarked = [row["answer_id"] for row in rows]
        own = write(deployment.folder / "marking.csv", rows)
        deployment.run("exams", "create", _EXAM, questions, own, *options)

    def round(self, strike: Callable[[Command], None]) -> list[str]:
        """What is wrong afterwards. The markers agree on every row but the first."""
        disputed, *agreed = ids = [self._unmarked.pop() for _ in range(_ROWS_A_ROUND)]
        before = until(self._decisions)[0]
        with suppress(psycopg.OperationalError), self._deployment.database.connect() as holder:
            # The first writer stops here, with the exam locked and its marks not yet committed.
            holder.execute("BEGIN")
            holder.execute("LOCK TABLE decisions IN SHARE MODE")
            first = self._start("Ann", dict.fromkeys(ids, 1))
            until(lambda: holder.execute(_IS_WRITING).fetchone())
            second = self._start("Bo", dict.fromkeys(agreed, 1) | {disputed: 0})
            strike(first)
        for command in (first, second):
            until(partial(self._succeeded, command))
        wrong = []
        if (added := until(self._decisions)[0] - before) != 2 * len(ids):
            wrong.append(f"{2 * len(ids)} marks made {added} decisions")
        results = until(lambda: list(self._deployment.client.exams.results(_EXAM)))
        found = {o.row.id: (o.status, o.row.human and o.score) for o in results if o.row.id in ids}
        if found != dict.fromkeys(agreed, ("human", 1)) | {disputed: ("review", None)}:
            wrong.append(f"the marks came to {found}")
        return wrong

    def _start(self, marker: str, marks: dict[str, int]) -> Command:
        rows = ({"answer_id": row_id, "score": score} for row_id, score in marks.items())
        sheet = write(self._deployment.folder / f"{marker}-{len(self._unmarked)}.csv", rows)
        return self._deployment.start("exams", "mark", _EXAM, sheet, "--marker", marker)

    def _succeeded(self, command: Command) -> bool:
        """A command that was killed, or lost Postgres, is run again, as its user would."""
        self._revive()
        if not command.running and command.finish():
            command.start()
        return not command.running and command.finish() == 0

    def _decisions(self) -> tuple[int]:
        with self._deployment.database.transaction() as session:
            return (session.scalars(select(func.count(Decision.id))).one(),)
