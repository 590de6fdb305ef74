"""The private stack's life: each test has a FEWMARK_HOME of its own."""

import base64
import json
import os
import re
import signal
import subprocess
import time
import urllib.error
import urllib.request
from contextlib import suppress

import psutil
import pytest

from fewmark import Client
from fewmark.local.stack import Stack
from tests.stack.commands import command, environment, runner
from tests.support.csv_files import read
from tests.support.deployment import until


@pytest.fixture
def fresh(tmp_path):
    # Deeper than a socket's path may be, and with a space in it.
    home = tmp_path / ("a long name " * 10) / "home"
    yield home
    Client(home=home).down()


def processes_of(home):
    """Found by the log files that they write to, and not by asking the stack."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if any(file.path.startswith(f"{home}/logs/") for file in process.open_files()):
                found.append(process)
    return found


def start(home, *words):
    return subprocess.Popen(
        command(*words),
        env=environment(home),
        stderr=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def test_two_commands_share_a_cold_stack_and_leave_nothing_behind(fresh, sums, tmp_path):
    (fresh / "run").mkdir(parents=True)
    (fresh / "run" / "pinned").touch()  # As `up` and then a reboot leave it.
    outs = [tmp_path / "one.csv", tmp_path / "two.csv"]
    both = [start(fresh, "grade", sums.questions, sums.answers, "--out", out) for out in outs]
    assert until(lambda: processes_of(fresh))
    assert [(each.communicate()[1], each.returncode) for each in both] == [("", 0), ("", 0)]
    assert [len(read(out)) for out in outs] == [30, 30]
    assert processes_of(fresh) == []
    assert "down" in runner(fresh)("status").stdout
    assert (fresh / "logs").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("interruption", "state"), [(signal.SIGINT, "cancelled"), (signal.SIGKILL, "queued")]
)
def test_an_interrupted_command_leaves_nothing_behind(fresh, sums, tmp_path, interruption, state):
    out = tmp_path / "marks.csv"
    grading = start(fresh, "grade", sums.questions, sums.answers, "--out", out)
    scheduler = until(lambda: Stack(fresh).pids()["scheduler"])
    os.killpg(scheduler, signal.SIGSTOP)  # So that the job cannot end first.
    with Client(home=fresh) as watcher:
        until(watcher.jobs.list)
    for _ in range(5):  # An impatient user must not cut the clearing up short.
        grading.send_signal(interruption)
        time.sleep(0.005)
    assert "Traceback" not in grading.communicate()[1]
    assert grading.returncode
    if interruption == signal.SIGKILL:
        until(lambda: not processes_of(fresh))
    assert processes_of(fresh) == []
    assert not out.exists()
    assert json.loads(runner(fresh)("jobs", "show", 1, "--json").stdout)["state"] == state


def test_up_keeps_a_stack_whose_flower_shows_tasks_and_no_answers(fresh, english):
    run = runner(fresh)
    url, user, password = re.search(
        r"(http://127\.0\.0\.1:\d+) +user: (\S+) +password: (\S+)", run("up").stdout
    ).groups()

    def flower(path, login=f"{user}:{password}"):
        headers = {"Authorization": f"Basic {base64.b64encode(login.encode()).decode()}"}
        with urllib.request.urlopen(urllib.request.Request(url + path, headers=headers)) as reply:
            return reply.read().decode()

    with pytest.raises(urllib.error.HTTPError, match="401") as refusal:
        flower("/api/tasks", f"{user}:wrong")
    refusal.value.close()

    job = int(run("grade", english.questions, english.answers, "--detach").stdout)
    run("jobs", "wait", job)

    def succeeded():
        tasks = json.loads(flower("/api/tasks")).values()
        return {(t["name"], t["kwargs"]) for t in tasks if t["state"] == "SUCCESS"}

    # The fit has marked every answer, so no task is sent to apply it.
    assert {name for name, _ in until(succeeded)} == {"fewmark.fit"}
    assert all(f"'job': {job}" in arguments for _, arguments in succeeded())
    seen = flower("/api/tasks") + "".join(log.read_text() for log in (fresh / "logs").iterdir())
    assert "tilted" not in seen
    assert password not in seen

    listening = [
        c for p in processes_of(fresh) for c in p.net_connections() if c.status == "LISTEN"
    ]
    assert {connection.laddr.ip for connection in listening} == {"127.0.0.1"}

    before = json.loads(run("status", "--json").stdout)
    assert {model for worker in before["workers"] for model in worker["warm"]} == {
        "sentence-transformers/all-MiniLM-L6-v2"
    }
    assert sorted("training" in worker["queues"] for worker in before["workers"]) == [False, True]
    for part in ("postgres", "valkey"):
        os.kill(before["local"][part], signal.SIGKILL)
    until(lambda: not Stack(fresh).pids()["postgres"] and not Stack(fresh).pids()["valkey"])
    assert password in run("up").stdout
    after = json.loads(run("status", "--json").stdout)["local"]
    assert [part for part in after if not after[part]] == ["judge-worker"]  # It starts on demand.
    assert {part for part in after if after[part] != before["local"][part]} == {
        "postgres",
        "valkey",
    }
    assert "done" in run("jobs", "list").stdout

    run("down")
    assert processes_of(fresh) == []
