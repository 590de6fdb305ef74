"""Encode records for hashing, so that a field added later changes no digest that is stored."""

import re
from collections.abc import Iterator

import msgspec
from msgspec import Struct

from fewmark_shared import records
from fewmark_shared.options import Options, Pretrained

# The last field of each record in the first release. New fields go after it, with a default.
_LAST_OF_FIRST_RELEASE: dict[type[Struct], str] = {
    records.Point: "tolerance",
    records.Question: "points",
    records.Label: "description",
    records.LabelSet: "id",
    records.Text: "concept",
    records.HumanMark: "marker",
    records.HumanLabel: "label",
    records.Row: "cells",
    Pretrained: "trust_remote_code",
    Options: "knowledge",
}


def stable_json(value: object) -> bytes:
    """JSON without the later fields that hold their defaults. It decodes to the same records."""
    return _UNUSED.sub(b"", msgspec.json.encode(value))


def _unused_fields() -> Iterator[bytes]:
    for record, last in _LAST_OF_FIRST_RELEASE.items():
        for field in msgspec.structs.fields(record)[record.__struct_fields__.index(last) + 1 :]:
            yield re.escape(msgspec.json.encode({field.encode_name: field.default})[2:-1])


# Nothing within a string can match, since its quotes are escaped.
_UNUSED = re.compile(rb',"(?:%b)(?=[,}])' % b"|".join(_unused_fields()))
