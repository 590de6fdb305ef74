"""A running deployment with two schedulers, two workers and Flower, and ways to trouble it."""

import base64
import json
import socket
import urllib.request
from contextlib import contextmanager, suppress

from fewmark_shared.tables import Task
from tests.support.deployment import Deployment, until

FLOWER_PASSWORD = "not-for-any-log-either"
LABELS = [{"label": "weather"}, {"label": "money"}]
EXAMPLES = [
    {"text": "rain and wind", "label": "weather"},
    {"text": "a bank loan", "label": "money"},
]


def texts(*unlabelled):
    return [*EXAMPLES, *({"text": text, "label": ""} for text in unlabelled)]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def fetch(port, path):
    """Waits for the server to listen."""
    login = base64.b64encode(f"fewmark:{FLOWER_PASSWORD}".encode()).decode()
    request = urllib.request.Request(
        f"http://127.0.0.1:{port}{path}", headers={"Authorization": f"Basic {login}"}
    )

    def answer():
        with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
            return True

    until(answer)
    with urllib.request.urlopen(request) as reply:
        return reply.read().decode()


class Live(Deployment):
    def launch(self, encoder):
        self.trouble = self.folder / "trouble"
        self.trouble.mkdir()
        self.model = {"encoder": encoder, "trust_remote_code": True}
        self.metrics_port, self.flower_port = free_port(), free_port()
        self.client.migrate()
        self.start("flower", "--port", self.flower_port, FEWMARK_FLOWER_PASSWORD=FLOWER_PASSWORD)
        self.schedulers = [
            self.start("scheduler", "--metrics-port", self.metrics_port),
            self.start("scheduler"),
        ]
        self.workers = [self.start("worker", TROUBLE=str(self.trouble)) for _ in range(2)]

    def classify(self, rows, **settings):
        """The job's id. Every row goes through the encoder."""
        learning = {} if "model" in settings else self.model | {"full": True}
        return self.client.classify(rows, LABELS, detach=True, **learning | settings).id

    def train(self, name):
        job = self.client.train(texts(), labels=LABELS, name=name, full=True, **self.model)
        return job.model_version

    def finish(self, job):
        return self.client.jobs.wait(job, timeout=600)

    @contextmanager
    def cue(self, name):
        (self.trouble / name).touch()
        try:
            yield
        finally:
            (self.trouble / name).unlink()
            (self.trouble / "held").unlink(missing_ok=True)

    def held(self, job):
        """The job's task that the cue `hold` keeps running, and its worker."""
        until((self.trouble / "held").exists)
        (task,) = until(lambda: self.tasks(Task.job_id == job, Task.state == "running"))
        return task, self.worker_of(task)

    def in_flower(self, job):
        shown = json.loads(fetch(self.flower_port, "/api/tasks")).values()
        return [task for task in shown if f"'job': {job}," in (task["kwargs"] or "")]
