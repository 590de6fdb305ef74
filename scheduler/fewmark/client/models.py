"""`Client.models`. A model is named `name` (its newest version), `name:3` or `name@alias`."""

from collections.abc import Sequence

from fewmark import files
from fewmark.archives import PathLike
from fewmark.client.destination import Destination
from fewmark.client.jobs import JobsClient
from fewmark.connection import Connection
from fewmark.files import Source
from fewmark.jobs import comparison
from fewmark.jobs.comparison import Comparison
from fewmark.models import info, lifecycle, transfer
from fewmark.models.info import VersionInfo
from fewmark_shared.errors import ModelError
from fewmark_shared.store import versions
from fewmark_shared.tables import Alias, Job, Version

DEFAULT_ALIAS = "production"


class ModelsClient:
    def __init__(self, connection: Connection, jobs: JobsClient) -> None:
        self._connection, self._jobs = connection, jobs

    def list(self, name: str | None = None) -> Sequence[VersionInfo]:
        with self._connection.transaction() as session:
            return info.newest(session, None, *([Version.name == name] if name else []))

    def show(self, model: str) -> VersionInfo:
        with self._connection.transaction() as session:
            return info.describe(session, versions.find(session, model))

    def compare(self, first: str, second: str, marks: Source | None = None) -> Comparison:
        """On the marked rows of `marks`, or else on the two versions' own samples."""
        self._connection.expect_work()
        with self._connection.transaction() as session:
            both = versions.find(session, first), versions.find(session, second)
            subjects = [part.subject for part in versions.parts(session, both[1].id).values()]
            rows = None if marks is None else files.read_rows(marks, subjects, {}).rows
            job = comparison.queue(session, *both, rows, self._connection.settings.chunk_scale)
        self._jobs.follow(job, False, None)
        try:
            with self._connection.transaction() as session:
                one, other = (session.get_one(Version, version.id) for version in both)
                return comparison.conclude(session, session.get_one(Job, job), one, other)
        finally:
            self._jobs.delete(job)  # It holds a copy of the marked rows.

    def promote(
        self,
        model: str,
        alias: str = DEFAULT_ALIAS,
        *,
        marks: Source | None = None,
        force: bool = False,
    ) -> Comparison | None:
        """Point `name@alias` at a version, unless it is worse than the one there now."""
        with self._connection.transaction() as session:
            version = versions.find(session, model)
            history = versions.promotions(version.name, versions.check_name(alias))
            present = session.scalar(history.with_only_columns(Alias.version_id).limit(1))
        if present == version.id:
            return None
        compared = None
        if present and not force:
            compared = self.compare(f"{version.name}@{alias}", version.label, marks)
            if compared.second_is_worse:
                raise ModelError(
                    f"{compared.second} ({compared.of_second}) is worse than {compared.first} "
                    f"({compared.of_first})",
                    "force",
                    code="is_worse",
                    first=compared.first,
                    second=compared.second,
                )
        with self._connection.transaction() as session:
            session.add(Alias(name=version.name, alias=alias, version_id=version.id))
        return compared

    def rollback(self, name: str, alias: str = DEFAULT_ALIAS) -> VersionInfo:
        """Undo the last promotion, and return the version that the alias names again."""
        with self._connection.transaction() as session:
            return info.describe(session, lifecycle.rollback(session, name, alias))

    def export(self, model: str, out: PathLike, *, force: bool = False) -> VersionInfo:
        """The file holds the text of the version's samples: guard it like the answers."""
        destination = Destination(self._connection, out, force, archive=True)
        with destination.replacing() as path, self._connection.transaction() as session:
            version = versions.find(session, model)
            transfer.export(session, version, path)
            return info.describe(session, version)

    def import_(
        self, path: PathLike, name: str | None = None, *, trust_remote_code: bool = False
    ) -> VersionInfo:
        """Store an exported version as the next of its own name, or of `name`."""
        with self._connection.transaction() as session:
            return info.describe(session, transfer.import_(session, path, name, trust_remote_code))

    def delete(self, model: str) -> None:
        """Delete a version's weights and samples. Its number is not used again."""
        with self._connection.transaction() as session:
            lifecycle.remove(session, versions.find(session, model))
