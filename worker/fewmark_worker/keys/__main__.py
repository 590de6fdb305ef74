"""`python -m fewmark_worker.keys`, which `fewmark check` runs: questions in, descriptions out."""

import sys

from msgspec import json
from msgspec.structs import replace

from fewmark_shared.records import Question
from fewmark_worker.keys.describe import describe
from fewmark_worker.keys.trial import trial

if __name__ == "__main__":
    asked = json.decode(sys.stdin.buffer.read(), type=list[tuple[Question, dict[str, int] | None]])
    described = [
        replace(describe(question), trial=None if answers is None else trial(question, answers))
        for question, answers in asked
    ]
    sys.stdout.buffer.write(json.encode(described))
