"""Encode a fit's texts in steps, between which another job may have the worker."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import msgspec
import numpy as np

from fewmark_shared.errors import ModelError
from fewmark_worker.arrays import Floats
from fewmark_worker.artifacts import pack, unpack
from fewmark_worker.classification.mixture.features.views import Encodings, View, encode_views
from fewmark_worker.method import Context

_TEXTS_A_STEP = 250
_SHARE_OF_FIT = 0.9


def encode_resumably(
    views: Sequence[View], labels: Sequence[Floats], texts: list[str], context: Context
) -> Encodings:
    """What `encode_views` gives, for at least one text."""
    digest = hashlib.sha256(msgspec.json.encode((views, texts))).hexdigest()
    steps: list[Encodings] = []
    if context.checkpoints and (earlier := context.checkpoints.latest()):
        with suppress(ModelError):  # It is of other texts, or from another release.
            steps = unpack(digest, earlier, list[Encodings])
    for start in range(sum(len(step.cut) for step in steps), len(texts), _TEXTS_A_STEP):
        stop = min(start + _TEXTS_A_STEP, len(texts))
        steps.append(encode_views(context.models, views, labels, texts[start:stop]))
        context.progress(_SHARE_OF_FIT * stop / len(texts))
        if context.checkpoints:
            context.checkpoints.offer(partial(pack, digest, steps))
    return Encodings(
        [np.vstack(parts) for parts in zip(*(step.blocks for step in steps), strict=True)],
        [np.vstack(parts) for parts in zip(*(step.fits for step in steps), strict=True)],
        np.concatenate([step.cut for step in steps]),
    )
