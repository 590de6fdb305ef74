"""Choose the rows that most need a person: disputes, second marks, then review and blind checks."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain, islice
from typing import Literal, NamedTuple

from sqlalchemy import Float, cast, func, select
from sqlalchemy.orm import Session

from fewmark.exams.settling import is_same_person
from fewmark.folding import folded
from fewmark.jobs import info, reading, trust
from fewmark.jobs.info import Counts
from fewmark.results import RowOutcome
from fewmark_shared.errors import InputError
from fewmark_shared.records import Awaited, Row
from fewmark_shared.store import decisions, inputs, results
from fewmark_shared.tables import Decision, Input, InputRow, Job, StoredResult

_MOST_ROWS = 1000
_FEWEST_READ = 10
_COPIES_THAT_SETTLE = 2
"""One mark settles a text's copies, or two if the first is contradicted. Copies that are still in
review after that need a mark each."""
_REVIEWS_A_CHECK = 4

Copy = tuple[str, str, str]


class Wanted(NamedTuple):
    """A `check` is an automatic row. Its marker must be told no more of it than of any other."""

    position: int
    outcome: RowOutcome
    reason: Awaited | Literal["review", "check"]


class Progress(NamedTuple):
    """Of one question. `checks` are the blind checks that are due."""

    counts: Counts
    checks: int

    @property
    def left(self) -> int:
        return self.counts.review + self.checks

    @property
    def finished(self) -> Literal["marked", "trusted"] | None:
        """People have marked every row, or the rest is automatic and its checks are done."""
        return None if self.left else "trusted" if self.counts.auto else "marked"


def progress(session: Session, job: Job, only: int | None = None) -> dict[str, Progress]:
    """By the id of each of a finished job's subjects, or of `only` the one at this position."""
    sources = results.sources(session, job.version_id, job.input_id)
    due = session.scalars(trust.due(session, job, InputRow.subject, subject=only))
    checks = Counter(sources[position].subject_id for position in due)
    return {
        name: Progress(counts, checks[name])
        for name, counts in info.counts_by_subject(session, job, only).items()
    }


def queue(
    session: Session,
    job: Job,
    subject: int,
    count: int,
    marker: str = "",
    skip: Collection[int] = (),
) -> list[Wanted]:
    """The next rows of the subject at this position, best first, and one of each text.

    Rows at the positions to `skip`, and rows marked since the job, hold their copies back too.
    A `marker` is not given the rows that they have marked, which wait for someone else.
    """
    if not 0 < count <= _MOST_ROWS:
        raise InputError(f"the count is from 1 to {_MOST_ROWS:,} a question")
    awaiting = _awaiting(session, job, subject)
    theirs = [at for at, names in awaiting.items() if not _is_among(marker, names)]
    in_review = [at for at in _in_review(session, job, subject) if at not in awaiting]
    due = trust.due(session, job, InputRow.position, subject=subject)
    checks = session.scalars(due.order_by(InputRow.position))

    def read(positions: Sequence[int]) -> Iterator[Wanted]:
        return _read(session, job, [at for at in positions if at not in skip])

    distinct = _distinct(session, job, subject, skip)
    mixed = _mixed(filter(distinct, read(in_review)), filter(distinct, read(checks.all())))
    return list(islice(chain(read(theirs), mixed), count))


def _awaiting(session: Session, job: Job, subject: int) -> dict[int, list[str]]:
    """The rows that wait for another mark, disputes first, each with those who have given one."""
    latest = decisions.of_rows(session.get_one(Input, job.input_id), subject=subject)
    same_row = (Decision.exam_id == latest.c.exam_id) & (Decision.position == latest.c.position)
    found = (
        select(latest.c.position, latest.c.counting, Decision.number, Decision.marker)
        .join(Decision, same_row)
        .where(latest.c.awaits.is_not(None))
        .order_by(latest.c.awaits != "third", latest.c.position)
    )
    markers: dict[int, list[str]] = {}
    for position, counting, number, name in session.execute(found):
        markers.setdefault(position, []).extend([name] if number in counting else [])
    return markers


def _is_among(marker: str, names: Sequence[str]) -> bool:
    return any(is_same_person(marker, name) for name in names)


def _in_review(session: Session, job: Job, subject: int) -> Sequence[int]:
    """Those that the subject's fit picked, in its order, and then the least sure."""
    holder = results.sources(session, job.version_id, job.input_id)[subject].holder
    confidence = cast(reading.field(StoredResult.result, "confidence"), Float)
    rank = func.coalesce(StoredResult.rank, _MOST_ROWS + confidence)
    found = reading.with_status(session, job, "review", InputRow.position)
    found = found.where(InputRow.subject == subject)
    order = results.of(holder, InputRow.key, rank), InputRow.position
    return session.scalars(found.order_by(*order)).all()


def _read(session: Session, job: Job, positions: Sequence[int]) -> Iterator[Wanted]:
    """In the order given, and only as far as they are asked for."""
    start = 0
    while some := positions[start : 2 * start + _FEWEST_READ]:
        start += len(some)
        found = reading.outcomes(session, job, inputs.at_positions(some))
        at = dict(zip(sorted(some), found, strict=True))
        for position, outcome in ((position, at[position]) for position in some):
            is_check = outcome.status == "auto"
            yield Wanted(position, outcome, outcome.awaits or ("check" if is_check else "review"))


def _distinct(
    session: Session, job: Job, subject: int, skip: Collection[int]
) -> Callable[[Wanted], bool]:
    """A filter that drops the copies that another row's mark is about to settle."""
    among = range(subject, subject + 1)
    learnt, now = (
        Counter(
            _copy(row)
            for row in decisions.judged_rows(session, job.exam_id, among, until)
            if row.human and not row.human.this_student_only
        )
        for until in (job.last_decision, decisions.latest_id(session, job.exam_id))
    )
    own = InputRow.exam_id == job.exam_id, InputRow.subject == subject
    skipped = session.scalars(select(InputRow.row).where(*own, inputs.at_positions(skip)))
    seen = {*map(_copy, skipped), *(now - learnt)}

    def is_needed(wanted: Wanted) -> bool:
        row = wanted.outcome.row
        is_first = (copy := _copy(row)) not in seen
        seen.add(copy)
        # An export's 0 may be someone's mark, so its row needs a person whatever its copies get.
        return row.exported_zero or is_first or learnt[copy] >= _COPIES_THAT_SETTLE

    return is_needed


def _mixed(in_review: Iterator[Wanted], checks: Iterator[Wanted]) -> Iterator[Wanted]:
    """Checks come among the rest, so that they teach early, and no marker can tell them."""
    while some := [*islice(in_review, _REVIEWS_A_CHECK), *islice(checks, 1)]:
        yield from some


def _copy(row: Row) -> Copy:
    """Rows that differ only in width, case or spacing are copies."""
    return folded(row.text.text), row.text.entity, row.text.concept
