"""Grading: against the peers, and against the same work in one process."""

import gc
from collections import Counter
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median

from benchmarks.datasets import by
from benchmarks.grading import drawn, figures
from benchmarks.metrics import show
from benchmarks.speed import peers
from benchmarks.speed.product import Product, timed
from fewmark import Client, files
from fewmark.results import Results, RowOutcome
from fewmark_shared.options import Options
from fewmark_shared.records import Text
from fewmark_worker.grading import gaussian
from fewmark_worker.method import Context, Sample, TrainingSet
from fewmark_worker.runtime.encoder import DEFAULT_ENCODERS, Encoder
from fewmark_worker.runtime.models import Models
from fewmark_worker.stages.training_sets import BATCH
from tests.support.csv_files import Record, read

EXAM = Path("history", "eedi_map_full")
_TURNS = 5
_UNREVIEWED = {"human": "human", "auto": "auto", "review": "auto"}


def exam(data: Path) -> tuple[Path, list[Record], list[Record]]:
    """The questions file, the answers, and the answers with 20 marks a question."""
    truth = read(data / EXAM / "answers.csv")
    return (data / EXAM / "questions.csv").resolve(), truth, drawn(truth, 20, 0)


def against_peers(product: Product, data: Path, *, setfit: bool = False) -> None:
    from sentence_transformers import SentenceTransformer

    questions, truth, shown = exam(data)
    answers, name = product.file("answers.csv", shown), DEFAULT_ENCODERS["en"].name
    ours = []
    for flags in ([], ["--full"]):
        ours.append(product.run("grade", questions, answers, "--out", "marks.csv", *flags))
        marks = read(product.folder / "marks.csv")
        show(" ".join(["fewmark", *flags]), {"seconds": ours[-1]} | figures(truth, marks))
        product.restart()

    encoder = SentenceTransformer(name)
    contenders = {
        "bare encode, logistic regression": lambda texts, y: peers.frozen(encoder.encode(texts), y),
    }
    if setfit:
        contenders["SetFit"] = partial(peers.setfit, name)
    for title, peer in contenders.items():
        scores, seconds = {}, 0.0
        for own in by("question_id", shown).values():
            texts, known = [row["answer"] for row in own], [row["score"] for row in own]
            given, took = timed(partial(peer, texts, known))
            scores |= {row["answer_id"]: score for row, score in zip(own, given, strict=True)}
            seconds += took
        # A peer has no review queue: all that no person marked is automatic.
        theirs = [
            mark
            | {
                "score": scores[mark["answer_id"]],
                "status": _UNREVIEWED[mark["status"]],
            }
            for mark in marks
        ]
        show(title, {"seconds": seconds, "× fewmark": seconds / ours[0]} | figures(truth, theirs))


def overhead(product: Product, data: Path) -> None:
    questions, _, shown = exam(data)
    answers, context = product.file("answers.csv", shown), Context(Options(), Models())
    Encoder.warm(context.models, DEFAULT_ENCODERS["en"]).encode(["warm"])
    gc.freeze()  # As a worker does.
    out, turns = product.folder / "marks.csv", []
    alone = partial(_in_one_process, questions, answers, product.folder / "alone.csv", context)
    for _ in range(_TURNS):
        with Client(home=product.home) as client:
            contenders = partial(client.grade, questions, answers, out), alone
            turns.append([timed(contender)[1] for contender in contenders])
        product.restart()
    queued, direct = map(median, zip(*turns, strict=True))
    show("client, queue, database", {"seconds": queued})
    show("one process", {"seconds": direct, "speed of the stack": direct / queued})


def _in_one_process(questions: Path, answers: Path, out: Path, context: Context) -> None:
    subjects = files.read_questions(questions)
    sheet = files.read_answers(answers, subjects)
    rows, marks = list(sheet.rows), {}
    for question in subjects:
        own = [row for row in rows if row.subject_id == question.id]
        samples = [Sample(row.id, row.text, row.human) for row in own if row.human]
        counts: Counter[Text] = Counter(row.text for row in own if not row.human)
        training_set = TrainingSet(
            question, samples, dict(islice(counts.items(), BATCH["grading"])), len(counts)
        )
        (fitted,) = gaussian.fit([training_set], context)
        rest = [text for text in counts if text not in fitted.results]
        later = gaussian.load(fitted.artifact, context).apply(question, rest)
        marks[question.id] = {**fitted.results, **dict(zip(rest, later, strict=True))}
    outcomes = [RowOutcome(row, marks[row.subject_id][row.text], "en") for row in rows]
    by_id = {question.id: question for question in subjects}
    files.write_results(out, Results(0, "", by_id, sheet.columns, outcomes.__iter__))
