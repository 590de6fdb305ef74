"""The two kinds of judge: a server elsewhere, and an instruction model on this worker."""

from collections.abc import Generator, Iterable, Mapping
from typing import Protocol

from fewmark_shared.judging import Prompt
from fewmark_shared.judging.settings import JudgeSettings
from fewmark_worker.judges.errors import JudgeError
from fewmark_worker.runtime.models import Models

__all__ = ["JudgeError", "JudgeModel", "load"]


class JudgeModel(Protocol):
    def ask(self, prompts: Iterable[Prompt]) -> Generator[Mapping[Prompt, str | None], None, None]:
        """The replies as they come, with None for a prompt that was sent and got none.

        It takes each prompt only when about to send it. It raises `JudgeError` once asking
        further is of no use.
        """


def load(settings: JudgeSettings, key: str, models: Models) -> JudgeModel:
    """Imported on demand: each kind's libraries take seconds that other jobs need not pay."""
    if settings.own:
        from fewmark_worker.judges.own import OwnModel

        return OwnModel(models, settings.own)
    from fewmark_worker.judges.server import Server

    return Server(settings, key)
