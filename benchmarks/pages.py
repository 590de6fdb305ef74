"""`python -m benchmarks.pages`: the app's pages on results, and its downloads, on large exams.

Each student answers 20 sums in a sentence, so the rules mark them and no model is needed.
"""

from argparse import ArgumentParser
from collections.abc import Iterator
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

import httpx

from fewmark import Client
from tests.support.served import serving

_QUESTIONS = 20
_PAGES = {
    "Answers": "/exams/{exam}/answers",
    "Search: a common word": "/exams/{exam}/answers?text=altogether",
    "Search: a word that none has": "/exams/{exam}/answers?text=zebra",
    "Filter: a question's zeros": "/exams/{exam}/answers?question=7&credit=zero",
    "Filter: a status that none has": "/exams/{exam}/answers?status=human",
    "Filter: to review": "/exams/{exam}/answers?status=review",
    "Filter: a mark that none has": "/exams/{exam}/answers?credit=partial",
    "Students": "/exams/{exam}/students",
    "Students: by name": "/exams/{exam}/students?text=Pupil+77",
    "A script": "/exams/{exam}/answers/1500",
    "One student's feedback": "/api/exams/{exam}/answers/1500/feedback",
    "Downloads": "/exams/{exam}/release",
    "Jobs": "/jobs",
    "Models": "/models",
}
_FILES = {
    "The report": "/api/exams/{exam}/report",
    "Gradebook": "/api/exams/{exam}/gradebook?format=moodle",
    "All feedback, zipped": "/api/exams/{exam}/feedback",
    "CSV": "/api/exams/{exam}/results?format=csv",
    "Workbook": "/api/exams/{exam}/results",
}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--answers", type=int, nargs="+", default=[2000, 20_000, 200_000])
    sizes = parser.parse_args().answers
    with TemporaryDirectory() as home, Client(home=home) as client:
        exams = [_create(client, size) for size in sizes]
        with serving(client) as site:
            lead = site.http("lead", "admin")
            lead.timeout = httpx.Timeout(None)
            print("| Seconds |", " | ".join(f"{size:,} answers" for size in sizes), "|")
            for addresses, times in ((_PAGES, 3), (_FILES, 1)):
                for name, address in addresses.items():
                    taken = [_timed(lead, address.format(exam=exam), times) for exam in exams]
                    print(f"| {name} |", " | ".join(f"{s:.2f}" for s in taken), "|", flush=True)


def _create(client: Client, size: int) -> str:
    questions = [
        {"question_id": n, "question": f"What is {n} + 50?", "reference": n + 50, "max_score": 2}
        for n in range(_QUESTIONS)
    ]
    client.exams.create(name := f"of-{size}", questions, _answers(size // _QUESTIONS))
    return name


def _answers(students: int) -> Iterator[dict[str, object]]:
    random = Random(0)
    for student in range(students):
        whose = {"student_id": f"s{student}", "name": f"Pupil {student}", "class": student % 30}
        for n in range(_QUESTIONS):
            result = n + 50 if random.random() < 0.7 else random.randrange(100, 250)
            text = f"I added the two numbers, and so altogether the answer is {result}"
            yield whose | {"question_id": n, "answer": text}


def _timed(lead: httpx.Client, address: str, times: int) -> float:
    return median(
        lead.get(address).raise_for_status().elapsed.total_seconds() for _ in range(times)
    )


if __name__ == "__main__":
    main()
