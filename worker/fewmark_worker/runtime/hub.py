"""Download a model from the hub, with its progress, and give up if that stalls.

Some of the hub client's calls have no timeout, and a thread cannot be stopped. So the download
runs as `python -m` this module, under an alarm that each new byte puts off.
"""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock
from huggingface_hub import constants, snapshot_download
from huggingface_hub.errors import HFValidationError, LocalEntryNotFoundError
from tqdm import tqdm

from fewmark_shared.errors import ModelError
from fewmark_shared.options import MODEL_FILES, Pretrained

Progress = Callable[[str], object]
"""Takes a download's state in words."""

_OTHER_RUNTIMES = ["onnx/*", "openvino/*", "coreml/*", "runs/*"]
_SECONDS_BETWEEN_REPORTS = 0.5


def download(pretrained: Pretrained, progress: Progress) -> Path:
    """A copy that is already here is used without asking the hub."""
    with suppress(LocalEntryNotFoundError, HFValidationError):
        if any((folder := _snapshot(pretrained, local_files_only=True)).glob("*.safetensors")):
            return folder
    if cause := _fetch_apart(pretrained, progress):
        raise ModelError(f"cannot download the model {pretrained.name} {_explained(cause)}")
    return _snapshot(pretrained, local_files_only=True)


def gist(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__


def _explained(cause: str) -> str:
    if constants.HF_HUB_OFFLINE:
        return f"as HF_HUB_OFFLINE is set: copy it into {constants.HF_HUB_CACHE}, or unset that"
    if os.environ.get("HF_ENDPOINT"):
        return f"({cause}): check its name, and the mirror in HF_ENDPOINT"
    return f"({cause}): check its name and the network, or set HF_ENDPOINT to a mirror"


def _snapshot(pretrained: Pretrained, **settings: Any) -> Path:
    found = snapshot_download(
        pretrained.name,
        revision=pretrained.revision or None,
        allow_patterns=[*MODEL_FILES, "*.py"] if pretrained.trust_remote_code else MODEL_FILES,
        ignore_patterns=_OTHER_RUNTIMES,
        **settings,
    )
    return Path(str(found))


def _patience() -> int:
    return int(os.environ.get("HF_HUB_DOWNLOAD_TIMEOUT") or 60)


def _fetch_apart(pretrained: Pretrained, progress: Progress) -> str | None:
    """The cause, if it failed."""
    command = [sys.executable, "-P", "-m", __name__, msgspec.json.encode(pretrained).decode()]
    cause = "its process was killed"
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as fetching:
        try:
            for line in fetching.stdout or ():
                match msgspec.json.decode(line):
                    case {"amount": amount}:
                        progress(f"{pretrained.name}: {amount}")
                    case {"cause": cause}:
                        pass
        except BaseException:
            fetching.kill()
            raise
    if fetching.returncode == -signal.SIGALRM:
        return f"the hub sent nothing for {_patience()} s"
    return cause if fetching.returncode else None


def _tell(**facts: str) -> None:
    os.write(sys.stdout.fileno(), msgspec.json.encode(facts) + b"\n")


class _Bar(tqdm):  # type: ignore[misc]
    """The client keeps several. Any that moves shows life, and any in bytes tells how far it is."""

    most, due = 0.0, 0.0

    def update(self, n: float | None = 1) -> None:
        super().update(n)
        if n:
            signal.alarm(_patience())
        if self.unit == "B" and self.n > _Bar.most and time.monotonic() > _Bar.due:
            _Bar.most, _Bar.due = self.n, time.monotonic() + _SECONDS_BETWEEN_REPORTS
            _tell(amount=f"{self.n / 1e6:,.0f} of {self.total / 1e6:,.0f} MB")


def _fetch(pretrained: Pretrained) -> None:
    constants.DOWNLOAD_CHUNK_SIZE = 2**16  # Or a slow line would seem stalled for 10 MB at a time.
    try:
        # Waiting for another worker's download is no stall.
        with FileLock(Path(constants.HF_HUB_CACHE, ".locks", "fewmark.lock")):
            signal.alarm(_patience())
            _tell(amount="asking the hub")
            _snapshot(pretrained, tqdm_class=_Bar)
    except Exception as error:  # The hub's errors share no base class.
        _tell(cause=gist(error))
        sys.exit(1)


if __name__ == "__main__":
    _fetch(msgspec.json.decode(sys.argv[1], type=Pretrained))
