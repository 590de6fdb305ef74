"""Learn from some of a job's subjects, and store their parts of the new version."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.metadata import version as release_of
from io import BytesIO

from sqlalchemy import insert, update
from sqlalchemy.orm import Session

from fewmark_shared.store import blobs, inputs, results, tasks, versions
from fewmark_shared.tables import Part, Task, Version, VersionSample
from fewmark_worker.artifacts import Artifact
from fewmark_worker.stages import training_sets
from fewmark_worker.stages.claimed import ClaimedTask, Write
from fewmark_worker.stages.model_store import method_of

_LIBRARIES = {name: release_of(name) for name in ("fewmark", "numpy", "torch", "transformers")}
_SECONDS_A_TURN = 3


def run(claimed: ClaimedTask) -> Write:
    version, gathered = claimed.version, training_sets.gather(claimed)
    context = replace(training_sets.context(claimed), checkpoints=_Checkpoints(claimed))
    claimed.report(0)
    fitted = method_of(version).fit([data.training_set for data in gathered], context)
    distinct = {id(each.artifact): each.artifact for each in fitted}
    packed = {identity: artifact.to_bytes() for identity, artifact in distinct.items()}

    def write(session: Session) -> None:
        stored = {identity: blobs.put(session, BytesIO(data)) for identity, data in packed.items()}
        used = [model for each in fitted for model in each.pretrained]
        held = [*stored.values(), *versions.blobs_named(version.options, used)]
        blobs.hold(session, version.id, held)
        samples = []
        for data, each in zip(gathered, fitted, strict=True):
            subject = data.training_set.subject
            part = Part(version_id=version.id, subject_id=subject.id, subject=subject)
            part.artifact, part.pretrained = stored[id(each.artifact)], tuple(each.pretrained)
            part.batch = len(data.training_set.batch)
            session.add(part)
            samples += [
                {"id": row.id, "row": row.bare(), "held_out": each.held_out.get(row.id)}
                for row in data.judged
            ]
            if claimed.job.kind != "train":
                key = partial(inputs.key_of, subject.id)
                known = {key(text): result for text, result in each.results.items()}
                results.save(session, version.id, known, [*map(key, each.picks)])
        if samples:
            session.execute(insert(VersionSample).values(version_id=version.id), samples)
        if not version.libraries:  # Or every task of the fit would wait its turn for this row.
            recorded = update(Version).where(Version.id == version.id)
            session.execute(recorded.values(libraries=_LIBRARIES))

    return write


@dataclass(frozen=True)
class _Checkpoints:
    claimed: ClaimedTask
    began: float = field(default_factory=time.monotonic)

    def latest(self) -> Artifact | None:
        with self.claimed.store.database.transaction() as session:
            blob = tasks.fence(session, self.claimed.task).checkpoint
        return self.claimed.store.artifact(blob) if blob else None

    def save(self, checkpoint: Artifact) -> None:
        with self._storing(checkpoint) as task:
            task.failures = 0  # A fit that gets further each time is not one that cannot succeed.

    def offer(self, checkpoint: Callable[[], Artifact]) -> None:
        if time.monotonic() - self.began < _SECONDS_A_TURN:
            return
        with self.claimed.store.database.transaction() as session:
            wanted = tasks.holds_up_another(session, self.claimed.task, self.claimed.job)
        if wanted:
            with self._storing(checkpoint()) as task:
                task.state, task.deadline = "pending", None
            raise tasks.GaveWayError

    @contextmanager
    def _storing(self, checkpoint: Artifact) -> Iterator[Task]:
        data = BytesIO(checkpoint.to_bytes())
        with self.claimed.store.database.transaction() as session:
            task = tasks.fence(session, self.claimed.task)
            task.checkpoint = blobs.put(session, data)
            yield task
            blobs.sweep(session)
