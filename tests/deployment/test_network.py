"""A worker on another machine, which reaches the servers over TCP and with passwords."""

import signal
import subprocess

import pytest

from fewmark_shared.tables import Task
from tests.support import network, servers
from tests.support.deployment import Deployment, family, send, until

QUESTIONS = [{"question_id": "q", "reference": "42", "max_score": 1}]
ANSWERS = [{"question_id": "q", "answer": answer} for answer in ("41", "42")]

if subprocess.run("unshare --net --mount ip link", shell=True, capture_output=True).returncode:
    pytest.skip("it needs iproute2, and leave to make a network namespace", allow_module_level=True)


def test_a_worker_whose_link_was_cut_does_the_job_that_came_meanwhile(tmp_path):
    with (
        network.linked() as link,
        servers.running(tmp_path, link) as own,
        Deployment(own, tmp_path, lease_seconds=3) as deployment,
    ):
        client = deployment.client
        client.migrate()
        deployment.start("scheduler")
        worker = deployment.start("worker", via=link.enter)
        client.jobs.wait(client.grade(QUESTIONS, ANSWERS, detach=True).id, timeout=240)
        with link.cut():
            send(signal.SIGKILL, family(own.broker.pid))
            until(lambda: not own.broker.pid)
            own.start()
            job = client.grade(QUESTIONS, ANSWERS, detach=True).id
            until(lambda: not client.status().workers)
            assert not deployment.tasks(Task.job_id == job, Task.attempt > 0)
        client.jobs.wait(job, timeout=240)
        assert [outcome.score for outcome in client.jobs.results(job)] == [0, 1]
        assert worker.running and servers.PASSWORD not in worker.log.read_text()
