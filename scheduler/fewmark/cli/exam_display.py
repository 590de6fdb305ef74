"""What the `exams` commands print."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from fewmark.cli import display
from fewmark.terminal import escape_controls
from fewmark_shared.records import as_text

if TYPE_CHECKING:
    from fewmark.exams.info import ExamDetails
    from fewmark.exams.key_changes import KeyChange
    from fewmark.exams.markers import MarkerInfo
    from fewmark.exams.missing_labels import MissingLabel
    from fewmark.jobs.info import Counts, JobInfo
    from fewmark.jobs.trust import Trust

_ROWS_IN_A_SUMMARY = 20


def progress(name: str, job: "JobInfo") -> None:
    if job.counts:
        print(_counted(job.counts))
    _trust(job.trust)
    display.key_doubts(job)
    if job.contradicted:
        display.contradicted(job.contradicted, f"exams show {name}", f"exams mark {name}")


def key_change(change: "KeyChange") -> None:
    if not change.questions:
        return print("Nothing in that file differs from the exam's.")
    if named := ", ".join(filter(None, change.questions)):
        print(escape_controls(f"These questions are new or changed: {named}."))
    if change.withdrawn:
        print(f"Rows whose marks or labels by people are withdrawn: {len(change.withdrawn):,}.")
        print(escape_controls(", ".join(change.withdrawn)))
    print(f"{len(change.changed):,} of the machine's marks or labels changed.")
    display.changes(change.changed)
    if change.doubtful:
        print("These by people now look wrong. Each stands until someone changes it:")
        rows = ((m.id, m.question_id, _value(m.human), _value(m.machine)) for m in change.doubtful)
        display.table(("id", "question", "person", "machine"), rows)
    return None


def missing_labels(name: str, groups: Sequence["MissingLabel"]) -> None:
    for group in groups:
        words = ", ".join(group.words)
        print(escape_controls(f"Group {group.number}, {group.rows:,} rows: {words}"))
        display.table(("id", "typical text"), ((row.id, row.text.text) for row in group.typical))
        if group.given_none:
            print("People said that these fit no label. If a new one fits, give their ids too.")
            display.table(("id", "text"), ((row.id, row.text.text) for row in group.given_none))
        print()
    if groups:
        print(f"`fewmark exams add-label {name} LABEL ID…` makes a label of such texts.")
    else:
        print("No group of texts stands apart from the labels.")


def details(found: "ExamDetails") -> None:
    exam = found.exam
    print(escape_controls(f"{exam.name}: {exam.rows:,} rows, from {exam.input}."))
    if found.counts:
        print(f"{_counted(found.counts)} Job {exam.job}, model {exam.model_version}.")
    _trust(found.trust)
    if found.judge and found.judge.problem:
        print(f"{found.judge.problem} To ask again: `fewmark exams ask-judge {exam.name}`.")
    if not exam.is_learnt:
        print("Its results do not yet take in all its marks and rows.")
    if exam.double_marking:
        print(
            f"{exam.double_marking:.0%} of people's marks need a second, which may differ by "
            f"{exam.threshold:g}. {found.awaiting_second:,} wait for one."
        )
    if len(found.questions) > 1:
        print()
        each = ((name, c.auto, c.review, c.human) for name, c in found.questions.items())
        display.table(("question", "automatic", "to review", "by people"), each)
    if found.markers:
        print()
        display.table(("marker", "marked", "with colleagues", "lean"), map(_marker, found.markers))
        print(f"Between people: {found.people or 'no row has been marked twice'}.")
        print(f"The machine with people, on marks it had not seen: {found.machine or 'not known'}.")
    if offer := found.second_marker:
        print(
            f"People differ on {offer.max_error:.0%} of the rows that two have marked. If the "
            f"machine need only be as good as a second marker, about {offer.rows:,} fewer rows "
            f"need review: `fewmark exams max-error {exam.name} {offer.max_error:g}`."
        )
    disputes = [
        (d.id, d.question_id, [f"{name or 'unnamed'}: {_value(mark)}" for name, mark in d.marks])
        for d in found.disputes
    ]
    _section("In dispute, for a third mark or --lead:", ("id", "question", "marks"), disputes)
    comments = [(f"#{c.number}", c.uses, c.text) for c in found.comments]
    _section("Comments. A number stands for its text:", ("number", "uses", "comment"), comments)
    copies = [(c.question_id, c.ids) for c in found.possible_copies]
    _section("Possible copies, which change no mark:", ("question", "ids"), copies)
    if found.contradicted:
        print()
        display.contradicted(
            found.contradicted, f"exams show {exam.name}", f"exams mark {exam.name}"
        )


def _trust(trust: "Trust | None") -> None:
    if trust:
        print(trust)
    if trust and trust.due:
        print(f"Blind checks still to come among the rows to mark: {trust.due:,}.")


def _section(title: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    if rows:
        print(f"\n{title}")
        display.table(header, rows[:_ROWS_IN_A_SUMMARY])
    if len(rows) > _ROWS_IN_A_SUMMARY:
        print(f"And {len(rows) - _ROWS_IN_A_SUMMARY:,} more: --json lists them all.")


def _marker(marker: "MarkerInfo") -> tuple[object, ...]:
    lean = None if marker.lean is None else f"{marker.lean:+.0%} of the maximum"
    return marker.name or "unnamed", marker.marked, marker.agreement, lean


def _counted(counts: "Counts") -> str:
    return f"{counts.auto:,} automatic, {counts.review:,} to review, {counts.human:,} by people."


def _value(value: float | str) -> str:
    return as_text(value) if isinstance(value, str) else f"{value:g}"
