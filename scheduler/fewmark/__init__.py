"""Mark exam answers and classify short texts from a handful of examples."""

from importlib import import_module
from typing import TYPE_CHECKING

from fewmark_shared.errors import (
    FewmarkError,
    InputError,
    JobError,
    ModelError,
    NotFoundError,
    ServerError,
)

if TYPE_CHECKING:
    from fewmark.client import Client
    from fewmark.files import TextFile

__all__ = [
    "Client",
    "FewmarkError",
    "InputError",
    "JobError",
    "ModelError",
    "NotFoundError",
    "ServerError",
    "TextFile",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """The client's libraries load on first use, so that `fewmark --help` need not wait."""
        modules = {"Client": "fewmark.client", "TextFile": "fewmark.files"}
        if name not in modules:
            raise AttributeError(f"module 'fewmark' has no attribute {name!r}")
        return getattr(import_module(modules[name]), name)
