"""Names that are on users' disks. `stored_names.txt` may grow, but a line of it never changes."""

from pathlib import Path

import numpy as np
import pytest
from msgspec import Struct, inspect, json

from fewmark_shared.errors import ModelError
from fewmark_shared.evidence import KINDS
from fewmark_worker.arrays import Floats
from fewmark_worker.artifacts import FORMAT, Artifact, pack, unpack
from fewmark_worker.classification.mixture.state import MixtureState, MultiLabelState
from fewmark_worker.classification.prompting.model import PromptState
from fewmark_worker.grading.demonstrations.state import DemonstrationState
from fewmark_worker.grading.gaussian.state import GraderState

PINNED = Path(__file__).with_name("stored_names.txt")


def paths(kind, path):
    """Of each record within a type, with the fields that are stored."""
    if hasattr(kind, "fields"):
        yield path, kind.fields
        for field in kind.fields:
            yield from paths(field.type, f"{path}.{field.encode_name}")
    for inner in getattr(kind, "types", ()):
        yield from paths(inner, path)
    for holder in ("item_type", "value_type"):
        if hasattr(kind, holder):
            yield from paths(getattr(kind, holder), path)


def stored_today():
    roots = {kind.__struct_config__.tag: kind for kind in KINDS}
    roots |= {"gaussian": GraderState, "demonstrations": DemonstrationState}
    roots |= {"mixture": MixtureState, "multi_label": MultiLabelState, "prompting": PromptState}
    return dict(p for name, kind in roots.items() for p in paths(inspect.type_info(kind), name))


def test_stored_fields_keep_their_names_and_order_and_new_ones_have_defaults():
    today = stored_today()
    for path, *names in map(str.split, PINNED.read_text().splitlines()):
        fields = [field for field in today[path] if field.required or field.encode_name in names]
        assert [field.encode_name for field in fields] == names, path


class Weights(Struct):
    values: Floats


def test_a_state_comes_back_from_its_bytes_even_with_a_strided_array():
    values = np.arange(6.0).reshape(2, 3).T
    stored = Artifact.from_bytes(pack("any", Weights(values)).to_bytes())
    assert np.array_equal(unpack("any", stored, Weights).values, values)


def test_another_method_or_a_later_format_is_refused():
    with pytest.raises(ModelError, match="not made by the other method"):
        unpack("other", pack("any", Weights(np.ones(1))), Weights)
    with pytest.raises(ModelError, match="later release"):
        unpack("any", Artifact(json.encode({"format": FORMAT + 1})), Weights)
