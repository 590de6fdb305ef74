"""Run each kind of job undisturbed, then again and again under faults, and compare."""

import random
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from fewmark_shared.tables import Task
from tests.support.deployment import Command, Deployment, until
from tests.support.faults.injector import Injector
from tests.support.faults.marking import Marking
from tests.support.faults.submission import Submission
from tests.support.faults.workload import Work

# The task that is running as a fault strikes, in turn. Each kind of work has a queue to itself.
_TARGETS = [
    ("training", "fit"),
    ("grading", "fit"),
    ("grading", "apply"),
    ("classification", "fit"),
    ("classification", "apply"),
]


@dataclass(frozen=True)
class Report:
    """The counts are of the disturbed jobs. `wrong` is empty if all is well."""

    faults: Counter[str]
    jobs: Counter[str]
    rows: int
    tasks: int
    executions: int
    recoveries: list[float]
    wrong: list[str]


class Harness:
    """The seed fixes the data, the order of the faults and their lengths, but not their timing."""

    def __init__(self, deployment: Deployment, works: Mapping[str, Work], lease: float) -> None:
        self._deployment, self._works, self._lease = deployment, works, lease
        deployment.run("migrate")
        self._scheduler = deployment.start("scheduler")
        link = deployment.servers.link
        self._far_worker = deployment.start("worker", via=link.enter if link else ())
        self._parts = [self._scheduler, deployment.start("worker"), self._far_worker]
        self._submitted: list[tuple[str, Submission]] = []
        self._latest: dict[str, Submission] = {}

    def run(self, faults: int, seed: int, show: Callable[[str], object] = print) -> Report:
        """So many faults on running tasks, and then each fault on marks being recorded."""
        self._top_up()
        until(self._settled)
        undisturbed, calm = dict(self._latest), len(self._deployment.tasks())
        rng, struck = random.Random(seed), Counter[str]()
        injector, names = Injector(self._deployment, self._scheduler, self._lease, rng), list[str]()
        for number in range(1, faults + 1):
            queue, action = _TARGETS[number % len(_TARGETS)]
            task, worker = until(partial(self._at_work, queue, action))
            possible = injector.faults(task, worker, self._latest[queue].command)
            names = names or rng.sample(sorted(possible), len(possible))
            if names[-1] in injector.faults_on_link():
                task = until(self._far_worker_at_work)
            show(f"{number}: {names[-1]}, during {task.action} of {task.queue} job {task.job_id}")
            struck[names[-1]] += 1
            possible[names.pop()]()
        if self._deployment.servers.link:
            until(self._far_worker_at_work)  # The other could have done all since the last cut.
        until(self._settled)

        disturbed, tasks = self._submitted[len(undisturbed) :], self._deployment.tasks()[calm:]
        wrong = [fault for _, each in self._submitted for fault in each.faults()]
        wrong += [
            f"{each.key} differs from the undisturbed run"
            for kind, each in disturbed
            if each.made() != undisturbed[kind].made()
        ]
        if (jobs := len(self._deployment.client.jobs.list(10_000))) != len(self._submitted):
            wrong.append(f"{len(self._submitted)} submissions made {jobs} jobs")
        marking = Marking(self._deployment, self._works["grading"], self._check_parts)
        for name, strike in injector.faults_on_marking().items():
            show(name)
            struck[name] += 1
            wrong += marking.round(strike)
        return Report(
            struck,
            Counter(kind for kind, _ in disturbed),
            sum(each.work.rows for _, each in disturbed),
            sum(task.attempt > 0 for task in tasks),  # The others were skipped as needless.
            sum(task.attempt for task in tasks),
            injector.recoveries,
            wrong,
        )

    def _top_up(self, *kinds: str) -> None:
        for kind in kinds or self._works:
            if kind not in self._latest or self._latest[kind].settled():
                key = f"{kind}-{len(self._submitted)}"
                self._latest[kind] = Submission(self._deployment, key, self._works[kind])
                self._submitted.append((kind, self._latest[kind]))

    def _at_work(self, queue: str, action: str) -> tuple[Task, Command] | None:
        self._check_parts()
        self._top_up(queue)
        wanted = (Task.state == "running", Task.queue == queue, Task.action == action)
        for task in self._deployment.tasks(*wanted):
            if worker := self._deployment.worker_of(task):
                return task, worker
        return None

    def _far_worker_at_work(self) -> Task | None:
        self._check_parts()
        self._top_up("grading", "classification")
        running = self._deployment.tasks(Task.state == "running")
        return next((t for t in running if self._deployment.worker_of(t) is self._far_worker), None)

    def _settled(self) -> bool:
        self._check_parts()
        return all([each.settled() for each in self._latest.values()])  # noqa: C419

    def _check_parts(self) -> None:
        """A part that starts while Postgres is away says so and ends. No other may."""
        for part in self._parts:
            if not part.running:
                last = part.log.read_text().strip().rpartition("\n")[2]
                if not last.startswith("error: cannot reach Postgres"):
                    raise RuntimeError(f"{part.home.name} stopped by itself: {last}")
                part.start()
