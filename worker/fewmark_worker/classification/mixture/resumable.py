"""Show a fit's texts to the views in steps, between which another job may have the worker."""

import hashlib
from collections.abc import Sequence
from functools import partial

import msgspec
import numpy as np

from fewmark_worker.arrays import Floats
from fewmark_worker.artifacts import Artifact
from fewmark_worker.classification.mixture.views import Encodings, View, encode_views
from fewmark_worker.method import Context

_TEXTS_A_STEP = 250
_SHARE_OF_FIT = 0.9


def encode_resumably(
    views: Sequence[View], labels: Sequence[Floats], texts: list[str], context: Context
) -> Encodings:
    """What `encode_views` gives, for at least one text."""
    digest = hashlib.sha256(msgspec.json.encode((views, texts))).digest()
    earlier = context.checkpoints.latest() if context.checkpoints else None
    steps = [_restored(earlier)] if earlier and earlier.meta == digest else []
    for start in range(sum(len(step.cut) for step in steps), len(texts), _TEXTS_A_STEP):
        stop = min(start + _TEXTS_A_STEP, len(texts))
        steps.append(encode_views(context.models, views, labels, texts[start:stop]))
        context.progress(_SHARE_OF_FIT * stop / len(texts))
        if context.checkpoints:
            context.checkpoints.offer(partial(_checkpoint, digest, steps))
    return _joined(steps)


def _joined(steps: Sequence[Encodings]) -> Encodings:
    return Encodings(
        [np.vstack(parts) for parts in zip(*(step.blocks for step in steps), strict=True)],
        [np.vstack(parts) for parts in zip(*(step.fits for step in steps), strict=True)],
        np.concatenate([step.cut for step in steps]),
    )


def _checkpoint(digest: bytes, steps: Sequence[Encodings]) -> Artifact:
    encodings = _joined(steps)
    blocks = {f"block {number}": block for number, block in enumerate(encodings.blocks)}
    return Artifact(digest, {"fits": np.stack(encodings.fits), "cut": encodings.cut, **blocks})


def _restored(checkpoint: Artifact) -> Encodings:
    arrays = dict(checkpoint.arrays)
    fits, cut = arrays.pop("fits"), arrays.pop("cut")
    return Encodings([arrays[f"block {number}"] for number in range(len(arrays))], list(fits), cut)
