"""Each step of an exam's life, by the command and by the client, at two sizes."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from benchmarks.datasets import by
from benchmarks.metrics import show
from benchmarks.speed.product import Product, timed
from benchmarks.speed.scaling import distinct
from fewmark import Client
from tests.support.csv_files import read

_QUESTIONS = 10
_STUDENTS = (300, 3000)
_LATE = 10


def life(product: Product, data: Path) -> None:
    folder = data / "history" / "semeval_scientsbank"
    for students in _STUDENTS:
        times = {}
        for way in ("command", "client"):
            with Client(home=product.home) as client:
                for title, words, call in _steps(product, client, folder, students):
                    taken = product.run(*words) if way == "command" else timed(call)[1]
                    times.setdefault(title, {})[way] = taken
            product.restart()
        for title, taken in times.items():
            show(f"{students * _QUESTIONS:,} answers: {title}", taken)


def _steps(
    product: Product, client: Client, folder: Path, students: int
) -> Iterator[tuple[str, tuple[object, ...], Callable[[], object]]]:
    """A title, the command's words and the client's call. Each must be run before the next."""
    asked = read(folder / "questions.csv")[:_QUESTIONS]
    answers_to, rows = by("question_id", read(folder / "answers.csv")), []
    for name in (question["question_id"] for question in asked):
        again = [*islice(cycle(answers_to[name]), students + _LATE)]
        own = enumerate(distinct(again, len(again)))
        rows += (row | {"student_id": f"s{i}", "answer_id": f"{name}-{i}"} for i, row in own)
    truth = {row["answer_id"]: row.pop("score") for row in rows}
    key, exams = product.file("key.csv", asked), client.exams
    late = product.file("late.csv", (r for r in rows if int(r["student_id"][1:]) >= students))
    answers = product.file("rows.csv", (r for r in rows if int(r["student_id"][1:]) < students))

    def step(verb: str, *given: object, **options: object):
        flags = [word for name, value in options.items() for word in (f"--{name}", value)]
        method = getattr(exams, {"results": "write"}.get(verb, verb.replace("-", "_")))
        return verb, ("exams", verb, "e", *given, *flags), partial(method, "e", *given, **options)

    yield "check", ("check", key, answers), partial(client.check, key, answers)
    yield step("create", key, answers)
    for turn in ("first", "second"):
        sheet = product.folder / "next.csv"
        yield step("next", count=10, out=sheet)
        marked = (
            {"answer_id": r["answer_id"], "score": truth[r["answer_id"]]} for r in read(sheet)
        )
        yield (
            f"mark, the {turn} ten a question",
            *step("mark", product.file("marks.csv", marked))[1:],
        )
    yield step("add", late)
    mended = asked[0] | {"reference": f"{asked[0]['reference']} Nothing else is needed."}
    yield step("questions", product.file("mended.csv", [mended]))
    yield step("max-error", 0.1)
    yield step("show")
    yield step("results", out=product.folder / "results.csv")
    pages = product.folder / "feedback.zip"
    words = "exams", "feedback", "e", "--out", pages
    yield "feedback", words, lambda: client.jobs.feedback(exams.learnt("e"), pages)
    yield step("delete")
