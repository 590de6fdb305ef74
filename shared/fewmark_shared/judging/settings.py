"""How a judge is reached. Its API key is no part of this, and is never stored with it."""

import hashlib
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from fewmark_shared.options import JudgeId, Pretrained
from fewmark_shared.settings import Settings


class JudgeSettings(Struct, frozen=True, kw_only=True):
    """A `model` on the OpenAI-compatible server at `url` or, with none, `own` on our workers."""

    model: str
    url: str | None = None
    own: Pretrained | None = None
    concurrency: Annotated[int, Meta(ge=1, le=256)] = 32
    timeout: Annotated[float, Meta(gt=0, le=3600)] = 120
    context: Annotated[int, Meta(ge=500)] = 4000
    """In tokens. Ollama's least, beyond which it drops the start of a prompt without a word."""
    extra: dict[str, Any] = {}
    """Added to the body of each request."""

    @property
    def fingerprint(self) -> str:
        """Of all that can change a reply."""
        said = msgspec.json.encode((self.model, self.url, self.own, self.extra), order="sorted")
        return hashlib.sha256(said).hexdigest()[:32]


def key_file(settings: Settings, judge: JudgeId) -> Path:
    """Named by the fingerprint too, so that no key goes to a server that it was not given for."""
    return settings.home / "judge-keys" / f"{judge.name}-{judge.fingerprint}"


def api_key(settings: Settings, judge: JudgeId) -> str:
    """From `FEWMARK_JUDGE_KEYS`, or else the private stack's file. Empty if there is none."""
    listed = settings.judge_keys.get_secret_value() if settings.judge_keys else ""
    for name, _, key in (pair.partition("=") for pair in listed.split(",")):
        if name.strip() == judge.name:
            return key.strip()
    file = key_file(settings, judge)
    return file.read_text() if file.exists() else ""
