"""Find out how keys are understood, and put that into words."""

import subprocess
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from msgspec import json

from fewmark.reports.words import Words
from fewmark_shared.errors import ModelError
from fewmark_shared.evidence.arithmetic import KeyUnread
from fewmark_shared.evidence.keys import MarksShared
from fewmark_shared.explanations import explain, plain
from fewmark_shared.key_descriptions import KeyDescription, PointDescription, Trial
from fewmark_shared.records import Question, Row

_SHOWN_CHARACTERS = 80


class CheckedKeys(list[KeyDescription]):
    layout = ""
    """How the file of answers was understood, if there was one."""


def describe(
    questions: Sequence[Question], rows: Iterable[Row] | None = None
) -> list[KeyDescription]:
    """The worker's code reads them, in a process of its own: it needs no store, queue or model."""
    answers = {} if rows is None else {question.id: Counter[str]() for question in questions}
    for row in rows or ():
        answers[row.subject_id][row.text.text] += 1
    asked = [(question, answers.get(question.id)) for question in questions]
    command = [sys.executable, "-P", "-m", "fewmark_worker.keys"]
    done = subprocess.run(command, input=json.encode(asked), capture_output=True)
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise ModelError(f"cannot read the keys: {cause or f'exit status {done.returncode}'}")
    return json.decode(done.stdout, type=list[KeyDescription])


def lines(key: KeyDescription) -> Iterator[str]:
    """In the question's language."""
    words = Words(key.language, of_labels=False)
    yield words("key_question", id=key.question_id, marks=plain(key.max_score))
    if key.marks_shared:
        yield f"  ! {explain([MarksShared()], key.language)}"
    for point in key.points:
        kinds = " / ".join(map(words.term, point.kinds))
        heading = words("key_point", kinds=kinds, marks=plain(point.max_score))
        yield f"  {point.name}: {heading}" if point.name else f"  {heading}"
        yield from (f"    {'; '.join(line.splitlines())}" for line in _details(point, words))
    if key.proposal:
        yield f"  {words('key_proposal')}"
        yield from (f"    {line}" for line in key.proposal.splitlines())
    if key.trial:
        yield from (f"  {line}" for line in _trial(key.trial, words))


def _trial(trial: Trial, words: Words) -> Iterator[str]:
    counts = {
        "key_full_marks": trial.full_marks,
        "key_fewer_marks": trial.fewer_marks,
        "key_undecided": trial.undecided,
        "key_blank": trial.blank,
        "key_untried": trial.untried,
    }
    listed = [f"{words(name)} {count:,}" for name, count in counts.items() if count]
    yield (
        words("key_trial", counts=" | ".join(listed)) if listed else f"! {words('key_no_answers')}"
    )
    for answer in trial.commonest:
        text = " ".join(answer.text.split())
        text = text[:_SHOWN_CHARACTERS] + "…" * (len(text) > _SHOWN_CHARACTERS)
        verdict = words("key_undecided" if answer.undecided else "key_fewer_marks")
        why = explain(answer.evidence, words.language)
        yield f"  {answer.count:,} × “{text}” [{verdict}] {' '.join(why.split())}".rstrip()


def _details(point: PointDescription, words: Words) -> Iterator[str]:
    listed = {
        "key_accepted": point.accepted,
        "key_results": point.results,
        "key_refused": point.refused,
        "key_ignored": point.ignored,
        "key_demands": tuple(map(words.term, point.demands)),
    }
    yield from (words(name, texts=" | ".join(texts)) for name, texts in listed.items() if texts)
    if within := point.tolerance:
        amount = f"{plain(within.amount * 100)}%" if within.relative else plain(within.amount)
        yield words("key_tolerance", amount=amount)
    for step, marks in point.method_marks:
        yield words("key_method", step=step, marks=plain(marks))
    if point.follows_through:
        yield words("key_follows_through")
    if not point.accepted:
        yield f"! {words('key_missing')}"
    if point.unread:
        yield f"! {explain([KeyUnread(point.unread)], words.language)}"
    if point.unsettled:
        yield f"! {words('key_unsettled', reasons=explain(point.unsettled, words.language))}"
