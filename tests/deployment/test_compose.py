"""docker-compose.yml, with no Docker: each service's own command runs against external servers."""

import os
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from fewmark_shared.tables import Task
from tests.deployment.live import FLOWER_PASSWORD, fetch, free_port
from tests.support.csv_files import read
from tests.support.deployment import Deployment, until
from tests.support.faults import workload

FILE = Path(__file__).parents[2] / "docker-compose.yml"
SERVICES = yaml.safe_load(FILE.read_text())["services"]
PASSWORDS = {"POSTGRES_PASSWORD": "a", "REDIS_PASSWORD": "b", "FLOWER_PASSWORD": FLOWER_PASSWORD}


class Compose:
    """It fills in variables as Compose does, and moves each listener to a free loopback port."""

    def __init__(self, deployment):
        self._deployment = deployment
        self.ports = {port: free_port() for port in ("9464", "5555", "8470")}

    def start(self, name):
        words = map(self._here, SERVICES[name]["command"])
        return self._deployment.start(*words, **self._environment(name))

    def healthy(self, name):
        kind, *words = map(self._here, SERVICES[name]["healthcheck"]["test"])
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        environment = self._environment(name) | {"PATH": path}
        line = ["sh", "-c", *words] if kind == "CMD-SHELL" else words
        return subprocess.run(line, env=environment, capture_output=True).returncode == 0

    def _environment(self, name):
        urls = {
            "FEWMARK_DATABASE_URL": self._deployment.database_url,
            "FEWMARK_BROKER_URL": self._deployment.broker_url,
        }
        given = {k: v for k, v in SERVICES[name]["environment"].items() if v is not None}
        return {k: urls.get(k) or self._here(v) for k, v in given.items()}

    def _here(self, word):
        word = re.sub(r"\$\{(\w+):[-?](.*?)}", lambda m: PASSWORDS.get(m[1], m[2]), word)
        word = re.sub("|".join(self.ports), lambda m: str(self.ports[m[0]]), word)
        return word.replace("0.0.0.0", "127.0.0.1").replace("$$", "$")


def test_a_model_is_pretrained_tuned_and_applied_by_three_services(servers, encoder, lm, tmp_path):
    past = workload.exam(tmp_path / "past", random.Random(0), [20, 20])
    new = workload.exam(tmp_path / "new", random.Random(1), [40])
    models = ["--method", "demonstrations", "--lm", lm, "--encoder", encoder]
    steps = {
        "worker": ["train", *past, "--name", "past", "--epochs", 1, *models],
        "worker-gpu0": ["train", *new, "--name", "new", "--epochs", 1, "--base", "past"],
        "worker-gpu1": ["grade", *new, "--model", "new", "--out", tmp_path / "marks.csv"],
    }
    with Deployment(servers, tmp_path) as deployment:
        compose = Compose(deployment)
        assert compose.start("migrate").finish() == 0
        assert not compose.healthy("scheduler") and not compose.healthy("flower")
        compose.start("scheduler"), compose.start("flower")
        app = compose.start("app")
        until(lambda: all(map(compose.healthy, ("scheduler", "flower", "app"))))
        assert "/login/" not in app.log.read_text()
        for service, words in steps.items():
            worker = compose.start(service)
            deployment.run(*words)
            worker.process.terminate()
            assert worker.finish() == 0
            assert "task done" in worker.log.read_text()
            shutil.rmtree(worker.home)
        assert "fewmark_database_up 1.0" in fetch(compose.ports["9464"], "/metrics")
        until(lambda: "fewmark.apply" in fetch(compose.ports["5555"], "/api/tasks"))
        assert {task.attempt for task in deployment.tasks(Task.state == "done")} == {1}
    marks = read(tmp_path / "marks.csv")
    assert len(marks) == 40 and {row["model_version"] for row in marks} == {"new:1"}
    assert all(row["machine_score"] in ("0", "1") and row["explanation"] for row in marks)


def test_ports_are_on_loopback_and_no_password_has_a_default():
    ports = [port for service in SERVICES.values() for port in service.get("ports", ())]
    assert len(ports) == 5 and all(port.startswith("127.0.0.1:") for port in ports)
    assert set(re.findall(r"\$\{(\w*PASSWORD)(..)", FILE.read_text())) == {
        (name, ":?") for name in PASSWORDS
    }
    assert all("healthcheck" in service for service in SERVICES.values())


@pytest.mark.skipif(not shutil.which("docker-compose"), reason="docker-compose is not installed")
def test_compose_accepts_the_file_only_with_its_passwords():
    line = [shutil.which("docker-compose"), "-f", FILE, "--env-file", os.devnull]
    line += ["--profile", "gpu2", "config", "--quiet"]
    assert subprocess.run(line, env=PASSWORDS).returncode == 0
    assert subprocess.run(line, env={}, capture_output=True).returncode != 0
