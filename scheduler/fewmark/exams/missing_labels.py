"""Groups of like texts that fit none of an exam's labels, and making a label of one."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import Text, cast
from sqlalchemy.orm import Session

from fewmark.exams import keys, marks
from fewmark.exams.marks import GivenMark, MarkBatch, Recorded
from fewmark.files import limits
from fewmark.jobs import reading
from fewmark_shared.errors import InputError
from fewmark_shared.evidence.classification import InUnlistedGroup
from fewmark_shared.records import BETWEEN_LABELS, NO_LABEL, HumanLabel, Label, LabelSet, Row
from fewmark_shared.store import inputs, results
from fewmark_shared.tables import InputRow, Job, StoredResult

_TYPICAL, _MOST_GIVEN_NONE = 5, 50


class MissingLabel(Struct, frozen=True):
    """A group's `number` holds for one model version. `typical` are its central texts.

    They are spread over its inner half: the most central are near copies, and make poor examples.
    `given_none` are others that a person found to fit no label. They teach against a new one.
    """

    number: int
    words: tuple[str, ...]
    rows: int
    typical: tuple[Row, ...]
    given_none: tuple[Row, ...] = ()


def find(session: Session, job: Job) -> tuple[MissingLabel, ...]:
    """Among the rows to which no person has given a label but `other`, the largest group first."""
    labels = inputs.subjects(session, job.input_id)[0].subject
    none = ("", labels.catch_all if isinstance(labels, LabelSet) else "")
    holder = results.stored_under(session, job.version_id, job.input_id, InputRow.subject)
    stored = results.of(holder, InputRow.key, cast(StoredResult.result, Text))
    grouped = stored.contains(f'"type":"{InUnlistedGroup.__name__}"')
    members: dict[int, list[tuple[InUnlistedGroup, Row]]] = defaultdict(list)
    for outcome in reading.outcomes(session, job, grouped):
        if outcome.row.human and outcome.label not in none:
            continue
        for fact in outcome.result.evidence:
            if isinstance(fact, InUnlistedGroup):
                members[fact.number].append((fact, outcome.row))
    found = []
    for number, own in members.items():
        distinct = {row.text: (fact.likeness, row) for fact, row in reversed(own)}
        central = sorted(distinct.values(), key=lambda pair: -pair[0])
        typical = tuple(
            row for _, row in central[:: max(1, len(central) // (2 * _TYPICAL))][:_TYPICAL]
        )
        given_none = [row for _, row in own if row.human and row not in typical][:_MOST_GIVEN_NONE]
        found.append(MissingLabel(number, own[0][0].words, len(own), typical, tuple(given_none)))
    return tuple(sorted(found, key=lambda group: (-group.rows, group.number)))


def add(
    session: Session, exam_id: int, label: Label, example_ids: Sequence[str], marker: str = ""
) -> Recorded:
    """List the label, and record it as this person's final word on the rows that they chose."""
    marks.lock(session, exam_id)
    labels = inputs.subjects(session, inputs.latest(session, exam_id).id)[0].subject
    if not isinstance(labels, LabelSet):
        raise InputError("this exam has questions, and no labels")
    label = replace(label, name=label.name.strip())
    _check_new(label.name, labels)
    source = f"the new label {label.name!r}"
    keys.revise(session, exam_id, source, [replace(labels, labels=(*labels.labels, label))], None)
    given = [GivenMark(row_id, HumanLabel(label.name)) for row_id in dict.fromkeys(example_ids)]
    return marks.record(session, exam_id, MarkBatch(source, given, marker=marker, by_lead=True))


def _check_new(name: str, labels: LabelSet) -> None:
    if name in ("", NO_LABEL) or (labels.multi_label and BETWEEN_LABELS in name):
        raise InputError(f"{name!r} cannot be a label's name")
    if name.casefold() in map(str.casefold, labels.names):
        raise InputError(f"there is already a label called {name!r}")
    if len(labels.labels) >= limits.LABELS:
        raise InputError(f"the limit of {limits.LABELS:,} labels is reached")
