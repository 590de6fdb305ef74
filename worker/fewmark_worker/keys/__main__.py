"""`python -m fewmark_worker.keys`, which `fewmark check` runs: questions in, descriptions out."""

import sys

from msgspec import json

from fewmark_shared.records import Question
from fewmark_worker.keys.describe import describe

if __name__ == "__main__":
    questions = json.decode(sys.stdin.buffer.read(), type=list[Question])
    sys.stdout.buffer.write(json.encode([describe(question) for question in questions]))
