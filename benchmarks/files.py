"""How fast files are read and written, and in how much memory."""

import csv
import resource
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.datasets import arguments
from fewmark.files import read_answers, read_questions, write_results
from fewmark.results import Results, RowOutcome
from fewmark_shared.evidence.general import Cut
from fewmark_shared.records import Mark

ANSWERS = 1_000_000
RESULTS = 50_000


@contextmanager
def timed(name: str, rows: int) -> Iterator[None]:
    start = time.process_time()
    yield
    rate = rows / (time.process_time() - start)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"{name:<24}{rate:>10,.0f} rows/s   peak so far {peak} MB", flush=True)


def main() -> None:
    exam = arguments(__doc__).parse_args().data / "grading" / "eedi_map"
    questions = read_questions(exam / "questions.csv")
    real = list(read_answers(exam / "answers.csv", questions).rows)
    with TemporaryDirectory() as folder:
        answers = Path(folder, "answers.csv")
        with answers.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["answer_id", "student_id", "question_id", "answer"])
            for i, row in enumerate(islice(cycle(real), ANSWERS)):
                writer.writerow([i, i // len(questions), row.subject_id, row.text.text])
        with timed("read answers.csv", ANSWERS):
            deque(read_answers(answers, questions).rows, maxlen=0)

        outcomes = [
            RowOutcome(row, Mark(0, i % 100 / 100, i % 4 == 0, (Cut(),)), "en")
            for i, row in enumerate(islice(read_answers(answers, questions).rows, RESULTS))
        ]
        results = Results(1, "exam:1", {q.id: q for q in questions}, (), lambda: iter(outcomes))
        for name in ("marks.csv", "marks.jsonl", "marks.xlsx"):
            with timed(f"write {name}", RESULTS):
                write_results(Path(folder, name), results)
            with timed(f"read {name}", RESULTS):
                deque(read_answers(Path(folder, name), questions).rows, maxlen=0)


if __name__ == "__main__":
    main()
