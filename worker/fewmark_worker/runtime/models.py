"""Find pretrained models, and keep the loaded ones warm."""

import copy
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import torch
import transformers
from safetensors import SafetensorError

from fewmark_shared.errors import ModelError
from fewmark_shared.options import Pretrained
from fewmark_worker.runtime import hub
from fewmark_worker.runtime.cache import WarmCache
from fewmark_worker.runtime.device import device, fast_dtype, gains_by_int8
from fewmark_worker.runtime.encodings import Encodings
from fewmark_worker.runtime.lru import LruCache

T = TypeVar("T")

_MAX_TOKENS = 512

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()
# Or on a GPU, transformers fetches compiled code from the hub and runs it, and fails when offline.
os.environ["USE_HUB_KERNELS"] = "NO"

Waiting = Callable[[], AbstractContextManager[hub.Progress]]


class Models:
    """`unpack` gives the folder of a model that a user uploaded. By default its name is one.

    `waiting` is entered while a model's files are fetched, and is told of a download's progress.
    With `int8`, frozen encoders compute in int8. `encodings` is the memory for their vectors,
    and half as much again is for what graders have parsed.
    """

    def __init__(
        self,
        budget: int = 2**31,
        unpack: Callable[[Pretrained], Path] = lambda pretrained: Path(pretrained.name),
        waiting: Waiting = lambda: nullcontext(lambda _: None),
        encodings: int = 0,
    ) -> None:
        self.encodings = Encodings(encodings)
        self.parses = LruCache[Any](encodings // 2)
        self.warm, self.int8 = WarmCache(budget), gains_by_int8()
        self._unpack, self._waiting = unpack, waiting
        self._folders: dict[Pretrained, Path] = {}

    @contextmanager
    def uncached(self) -> Iterator[None]:
        """Within this, every text is parsed and encoded afresh."""
        with self.encodings.cache.bypassed(), self.parses.bypassed():
            yield

    def without_int8(self) -> "Models":
        """The same models and the same cache, without `int8`."""
        exact = copy.copy(self)
        exact.int8 = False
        return exact

    def pin(self, pretrained: Pretrained) -> Pretrained:
        """The same model with its revision filled in, so that it can never change."""
        if pretrained.files or pretrained.revision:
            return pretrained
        return msgspec.structs.replace(pretrained, revision=self.folder(pretrained).name)

    def folder(self, pretrained: Pretrained) -> Path:
        if pretrained not in self._folders:
            with self._waiting() as progress:
                find = (
                    self._unpack if pretrained.files else partial(hub.download, progress=progress)
                )
                self._folders[pretrained] = find(pretrained)
        return self._folders[pretrained]

    def tokenizer(self, pretrained: Pretrained) -> Any:
        """A new tokenizer. It reads `[MASK]` and the like in a text as plain text."""
        return self._read(transformers.AutoTokenizer, pretrained, split_special_tokens=True)

    def network(
        self,
        kind: Any,
        pretrained: Pretrained,
        dtype: torch.dtype | None = None,
        optional: str | tuple[str, ...] = (),
    ) -> Any:
        """A new network of a transformers class such as `AutoModel`, on the device.

        transformers makes up at random any weight that the files lack. That is refused, but for
        those whose names start with `optional`, which the caller trains or never uses.
        """
        if not any(self.folder(pretrained).glob("*.safetensors")):
            raise ModelError(
                f"the model {pretrained.name} has no weights in safetensors, and other formats can "
                "run code: save a copy as docs/guides/installing.md shows"
            )
        settings = {"dtype": dtype or fast_dtype(), "use_safetensors": True}
        network, found = self._read(kind, pretrained, output_loading_info=True, **settings)
        if missing := [name for name in found["missing_keys"] if not name.startswith(optional)]:
            raise ModelError(
                f"the model {pretrained.name} is no whole {type(network).__name__}: its files "
                f"lack {len(missing)} of the weights, such as {min(missing)}"
            )
        return network.to(device()).eval()

    def _read(self, kind: Any, pretrained: Pretrained, **settings: object) -> Any:
        folder, trust = self.folder(pretrained), pretrained.trust_remote_code
        try:
            return kind.from_pretrained(folder, trust_remote_code=trust, **settings)
        except (OSError, ValueError, SafetensorError) as error:
            raise ModelError(
                f"cannot load the model {pretrained.name}: {hub.gist(error)}"
            ) from error


def bytes_of(network: torch.nn.Module) -> int:
    return sum(weight.nbytes for weight in network.parameters())


def max_tokens(network: Any, *, always_spare: bool = False) -> int:
    """The most that a network is given. RoBERTa and its kin spend two positions on padding."""
    spare = always_spare or hasattr(getattr(network, "embeddings", None), "padding_idx")
    positions: int = getattr(network.config, "max_position_embeddings", _MAX_TOKENS)
    return min(positions - 2 * spare, _MAX_TOKENS)
