"""A small real model as a judge: behind `transformers serve`, and on fewmark's own worker.

It is too small to mark well. What is tested is that its replies come, are read, and do no harm.
"""

import os
import sys
from contextlib import suppress
from pathlib import Path

import httpx
import pytest
from sqlalchemy import select

from fewmark_shared.options import Pretrained
from fewmark_shared.tables import Job, JudgeReply
from tests.deployment.live import free_port
from tests.support.servers import daemon

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
QUESTION = {
    "question_id": "q",
    "question": "Why does ice float on water?",
    "reference": "It is less dense than water.",
    "max_score": 1,
}
ANSWERS = [{"question_id": "q", "answer": text} for text in ("Its density is lower", "It is cold")]


@pytest.fixture
def served(models, tmp_path):
    folder, port = str(models.folder(Pretrained(MODEL))), free_port()
    address, server = f"http://127.0.0.1:{port}", daemon(tmp_path, "transformers")

    def is_ready():
        with suppress(httpx.TransportError):
            return httpx.get(f"{address}/health", trust_env=False).is_success
        return False

    options = "--host", "127.0.0.1", "--port", str(port), "--device", "cpu", "--dtype", "float32"
    command = [Path(sys.executable).with_name("transformers"), "serve", folder, *options]
    server.start(command, env=os.environ | {"OMP_NUM_THREADS": "1", "HF_HUB_OFFLINE": "1"})
    try:
        server.wait_until(is_ready)
        yield folder, f"{address}/v1"
    finally:
        server.stop()


def test_a_real_server_is_asked_and_its_replies_are_kept(client, served):
    client.judges.add("served", *served, extra={"max_tokens": 30})
    job = client.grade([QUESTION], ANSWERS, judge="served")
    with client.connection.transaction() as session:
        kept = select(JudgeReply.reply).join(Job, Job.exam_id == JudgeReply.exam_id)
        replies = session.scalars(kept.where(Job.id == job.id)).all()
    assert len(replies) == job.judge.requests >= len(ANSWERS) and any(replies)
    assert job.judge.problem is None or "do not plainly give" in job.judge.problem
    assert job.counts.review == len(ANSWERS)
    client.jobs.delete(job.id)
    client.judges.delete("served")


def test_a_model_on_our_own_worker_always_gives_a_mark(client):
    client.judges.add("own", MODEL)
    tried = client.judges.test("own")
    assert len(tried) == 4 and {answer.mark for answer in tried} <= {0, 1}
    client.judges.delete("own")
