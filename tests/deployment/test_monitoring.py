"""What an operator sees: Flower, Prometheus and the logs."""

import json

import pytest
from prometheus_client.parser import text_string_to_metric_families

from fewmark_shared.errors import JobError
from tests.deployment.live import FLOWER_PASSWORD, fetch, texts
from tests.support.deployment import until
from tests.support.servers import PASSWORD


def metrics(live):
    families = text_string_to_metric_families(fetch(live.metrics_port, "/metrics"))
    return [sample for family in families for sample in family.samples]


def total(live, name, **labels):
    found = (s for s in metrics(live) if s.name == name and labels.items() <= s.labels.items())
    return sum(sample.value for sample in found)


@pytest.fixture(scope="module")
def watched(live):
    """Flower knows only of the events that were sent once it had subscribed."""
    until(lambda: json.loads(fetch(live.flower_port, "/api/workers?status=1")))
    return live


@pytest.fixture(scope="module")
def failed(watched):
    with watched.cue("broken"):
        job = watched.classify(texts("a confidential text"))
        with pytest.raises(JobError) as failure:
            watched.finish(job)
    assert "confidential" not in str(failure.value)
    return job


def test_flower_and_prometheus_show_work_in_progress(watched):
    with watched.cue("hold"):
        job = watched.classify(texts("slow to watch ^"))
        task, _ = watched.held(job)
        (shown,) = until(lambda: [t for t in watched.in_flower(job) if t["state"] == "PROGRESS"])
        assert (shown["name"], shown["result"]) == ("fewmark.fit", "0%")
        assert total(watched, "fewmark_worker_busy", worker=task.worker, device="cpu") == 1
        assert total(watched, "fewmark_queue_depth", queue="classification") == 1
        assert total(watched, "fewmark_queue_oldest_wait_seconds", queue="classification") > 0
    watched.finish(job)
    assert total(watched, "fewmark_queue_depth") == 0
    assert total(watched, "fewmark_queue_rows_per_second", queue="classification") > 0
    until(lambda: total(watched, "fewmark_worker_warm", worker=task.worker, model="troubled"))
    until(lambda: total(watched, "fewmark_schedulers") == total(watched, "fewmark_workers") == 2)


def test_flower_shows_a_failure_as_one(watched, failed):
    shown = until(lambda: [t for t in watched.in_flower(failed) if t["state"] == "FAILURE"])
    assert "RuntimeError in troubled_model.py" in shown[0]["exception"]
    assert "confidential" not in fetch(watched.flower_port, "/api/tasks")


def test_either_of_two_schedulers_is_enough(live):
    for scheduler in live.schedulers:
        scheduler.kill()
        assert live.finish(live.classify(texts("one scheduler"))).done == 3
        scheduler.start()


def test_logs_are_json_with_ids_and_hold_no_secret(live, failed):
    live.workers[0].process.terminate()
    assert live.workers[0].finish() == 0
    live.workers[0].start()
    parts = [*live.workers, *live.schedulers]
    lines = [json.loads(line) for part in parts for line in part.log.read_text().splitlines()]
    assert all({"event", "level", "timestamp"} <= line.keys() for line in lines)
    of_tasks = [line for line in lines if line["event"].startswith("task ")]
    assert all({"job", "task"} <= line.keys() for line in of_tasks)
    assert {"task started", "task failed"} <= {t["event"] for t in of_tasks if t["job"] == failed}
    everything = "".join(command.log.read_text() for command in live.commands)
    assert not [word for word in ("confidential", PASSWORD, FLOWER_PASSWORD) if word in everything]
