"""One job, from the command that submits it to the checks on what it made."""

from sqlalchemy import func, select

from fewmark_shared.store import versions
from fewmark_shared.tables import Item, Job, StoredResult, Version
from tests.support.csv_files import read
from tests.support.deployment import Deployment
from tests.support.faults.workload import Work


class Submission:
    def __init__(self, deployment: Deployment, key: str, work: Work) -> None:
        self._deployment, self.key, self.work = deployment, key, work
        self._out = deployment.folder / f"{key}.csv"
        makes = ("--name", key) if work.trains else ("--out", self._out)
        self.command = deployment.start(*work.words, "--key", key, *makes)

    def settled(self) -> bool:
        """A command that was killed, or found a server away, is run again under the same key."""
        if self.command.running:
            return False
        if self.command.finish() == 0:
            return True
        with self._deployment.database.transaction() as session:
            if session.scalar(select(Job.state).where(Job.key == self.key)) == "failed":
                return True
        self.command.start()
        return False

    def made(self) -> object:
        """The hashes of all that was learnt, and each cell of the file but the version's name."""
        with self._deployment.database.transaction() as session:
            job = session.scalars(select(Job).where(Job.key == self.key)).one()
            learnt = {
                k: part.artifact for k, part in versions.parts(session, job.version_id).items()
            }
        rows = read(self._out) if self._out.exists() else []
        return learnt, [row | {"model_version": ""} for row in rows]

    def faults(self) -> list[str]:
        """What is wrong with the outcome in itself."""
        with self._deployment.database.transaction() as session:
            job = session.scalars(select(Job).where(Job.key == self.key)).one()
            if job.state != "done":
                return [f"{self.key} is {job.state}: {job.error}"]
            name = session.get_one(Version, job.version_id).name
            numbers = session.scalars(select(Version.number).where(Version.name == name)).all()
            texts = session.scalar(select(func.count()).where(Item.input_id == job.input_id))
            results = session.scalar(
                select(func.count()).where(StoredResult.version_id == job.version_id)
            )
        wrong = [] if numbers == [1] else [f"{self.key} made the versions {numbers}"]
        if not self.work.trains:
            ids = [next(iter(row.values())) for row in read(self._out)]
            if not len(ids) == len(set(ids)) == self.work.rows:
                wrong.append(f"{self.key} wrote {len(ids)} rows for {self.work.rows}")
            if results != texts:
                wrong.append(f"{self.key} stored {results} results for {texts} texts")
        return wrong
