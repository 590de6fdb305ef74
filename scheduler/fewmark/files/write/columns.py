"""The columns of the files that fewmark writes, each with how a row fills it."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple, cast

from fewmark.files import stamps
from fewmark.files.formats import Cell
from fewmark.files.headers import BY_POINT, CHECKSUM, COMMENT, STAMP, key
from fewmark.results import Results, RowOutcome
from fewmark_shared.methods import ModelKind
from fewmark_shared.records import Labelling, LabelSet, Question, Row, Subject, as_text

RowColumns = dict[str, Callable[[Row], Cell]]
ResultColumns = dict[str, Callable[[RowOutcome], Cell]]

_MOST_POINT_NAMES = 100


class Layout(NamedTuple):
    """How one kind of job is written. People fill in `entry`, or `human_<entry>`."""

    entry: str
    title: str
    results: Callable[[Results], ResultColumns]
    review: Callable[[Results], ResultColumns]
    blind: Callable[[Mapping[str, Subject], tuple[str, ...]], RowColumns]
    """What a marker needs, and nothing of the machine's."""


def label_set(subjects: Mapping[str, Subject]) -> LabelSet | None:
    return next((s for s in subjects.values() if isinstance(s, LabelSet)), None)


def questions_in(subjects: Mapping[str, Subject]) -> dict[str, Question]:
    return {name: s for name, s in subjects.items() if isinstance(s, Question)}


def layout_for(subjects: Mapping[str, Subject]) -> Layout:
    return _LAYOUTS[next(iter(subjects.values())).kind]


def _blind_texts(subjects: Mapping[str, Subject], passing: tuple[str, ...]) -> RowColumns:
    return {
        "id": lambda row: row.id,
        "text": lambda row: row.text.text,
        "label": _empty,
        "entity": lambda row: row.text.entity,
        "concept": lambda row: row.text.concept,
        **_passing(passing),
    }


def _blind_answers(subjects: Mapping[str, Subject], passing: tuple[str, ...]) -> RowColumns:
    questions, theirs = questions_in(subjects), set(map(key, passing))
    return {
        "answer_id": lambda row: row.id,
        "question_id": lambda row: row.subject_id,
        **{name: cell for name, cell in _context(questions).items() if name not in theirs},
        "answer": lambda row: row.text.text,
        "score": _empty,
        "max_score": lambda row: questions[row.subject_id].max_score,
        **{f"score{name}": _empty for name in _point_places(questions)},
        "comment": _empty,
        "marker": _empty,
        "this_student_only": _empty,
        "student_id": lambda row: row.student_id,
        "attempt": lambda row: row.attempt,
        **_passing(passing),
    }


def _review_texts(results: Results) -> ResultColumns:
    columns = _classified(results)
    names = ["id", "text", "human_label", "machine_label", "confidence", "explanation", STAMP]
    return {name: columns[name] for name in names}


def _review_answers(results: Results) -> ResultColumns:
    columns = _marks(results) | _on_outcomes(_context(questions_in(results.subjects)))
    names = ["question_id", "question", "reference", "answer", "human_score", "machine_score"]
    names += ["max_score", "confidence", "explanation"]
    names += [name for name in columns if BY_POINT.match(key(name))]
    names += ["comment", "marker", "this_student_only", "answer_id", STAMP]
    return {name: columns[name] for name in names}


def _context(questions: Mapping[str, Question]) -> RowColumns:
    """The question and its reference, to stand beside an answer."""
    references = {name: question.key for name, question in questions.items()}
    return {
        "question": lambda row: questions[row.subject_id].text,
        "reference": lambda row: references[row.subject_id],
    }


def _on_outcomes(columns: RowColumns) -> ResultColumns:
    def of_outcome(cell: Callable[[Row], Cell]) -> Callable[[RowOutcome], Cell]:
        return lambda outcome: cell(outcome.row)

    return {name: of_outcome(cell) for name, cell in columns.items()}


def filled(columns: Mapping[str, Callable[[Any], Cell]], row: Row | RowOutcome) -> list[Cell]:
    return [cell(row) for cell in columns.values()]


def _marks(results: Results) -> ResultColumns:
    questions = questions_in(results.subjects)
    maxima = {name: question.max_score for name, question in questions.items()}
    points = _point_places(questions)
    return {
        "answer_id": lambda o: o.row.id,
        "question_id": lambda o: o.row.subject_id,
        "answer": lambda o: o.row.text.text,
        "score": lambda o: o.score,
        "max_score": lambda o: maxima[o.row.subject_id],
        "status": lambda o: o.status,
        "confidence": _confidence,
        "explanation": lambda o: o.explanation,
        "machine_score": lambda o: o.result.value,
        "human_score": lambda o: o.score if o.row.human else None,
        "model_version": lambda o: results.model_version,
        **{f"score{p}": partial(_point_mark, places, False) for p, places in points.items()},
        **{f"machine_score{p}": partial(_point_mark, at, True) for p, at in points.items()},
        "student_id": lambda o: o.row.student_id,
        "attempt": lambda o: o.row.attempt,
        "marker": lambda o: o.row.human.marker if o.row.human else "",
        "this_student_only": lambda o: (
            "yes" if o.row.human and o.row.human.this_student_only else ""
        ),
        "comment": lambda o: o.comment,
        **_on_outcomes(_passing(results.columns)),
        STAMP: lambda o: stamps.written(o.stamp),
    }


def _classified(results: Results) -> ResultColumns:
    return {
        "id": lambda o: o.row.id,
        "text": lambda o: o.row.text.text,
        "label": lambda o: o.label,
        "status": lambda o: o.status,
        "confidence": _confidence,
        "entity": lambda o: cast(Labelling, o.result).entity,
        "concept": lambda o: cast(Labelling, o.result).concept,
        "explanation": lambda o: o.explanation,
        "machine_label": lambda o: o.machine_value,
        "human_label": lambda o: as_text(o.label) if o.row.human else None,
        "model_version": lambda o: results.model_version,
        "input_entity": lambda o: o.row.text.entity,
        "input_concept": lambda o: o.row.text.concept,
        **_on_outcomes(_passing(results.columns)),
        STAMP: lambda o: stamps.written(o.stamp),
    }


def _passing(names: tuple[str, ...]) -> RowColumns:
    """Named so that none comes back as a marker's, or as fewmark's own."""

    def cell(place: int) -> Callable[[Row], Cell]:
        return lambda row: row.cells[place]

    columns: RowColumns = {}
    for place, name in enumerate(names):
        while name in columns or key(name) in COMMENT | {CHECKSUM} or BY_POINT.match(key(name)):
            name = f"input_{name}"
        columns[name] = cell(place)
    return columns


def _empty(row: Row) -> None:
    return None


def _confidence(outcome: RowOutcome) -> float:
    return round(outcome.result.confidence, 3)


def _point_places(questions: Mapping[str, Question]) -> dict[str, dict[str, int]]:
    """For each column's ending, the point's place in each question.

    Names read alike share a column, `:<name>`. Where names will not do, places do: `#1`.
    """
    named = [q for q in questions.values() if len(q.points) > 1]
    keys = {p.name: key(p.name) for question in named for p in question.points}
    by_name = len(set(keys.values())) <= _MOST_POINT_NAMES and all(
        each and key(f"x:{name}") == f"x:{each}" for name, each in keys.items()
    )
    names: dict[str, str] = {}
    places: dict[str, dict[str, int]] = {}
    for question in named:
        for i, point in enumerate(question.points):
            name = names.setdefault(keys[point.name], point.name)
            places.setdefault(f":{name}" if by_name else f"#{i + 1}", {})[question.id] = i
    return places


def _point_mark(places: Mapping[str, int], machine: bool, outcome: RowOutcome) -> float | None:
    mark = outcome.result if machine else outcome.row.human or outcome.result
    points, place = mark.points, places.get(outcome.row.subject_id)
    return points[place] if points and place is not None else None


_LAYOUTS: dict[ModelKind, Layout] = {
    "grading": Layout("score", "Marks", _marks, _review_answers, _blind_answers),
    "classification": Layout("label", "Texts", _classified, _review_texts, _blind_texts),
}
