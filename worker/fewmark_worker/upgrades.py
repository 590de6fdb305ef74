"""Bring the artifacts of earlier releases up to today's format, as they are read.

Format 1 is that of release 0.1.0, which stored no number. A step takes a method's JSON and its
arrays, to which it may add, and returns the state as `artifacts.pack` would now write it.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Json = dict[str, Any]
NamedArrays = dict[str, NDArray[Any]]


_WORDING = (
    "reference_grams reference_words whole_reference consensus centrality familiarity question "
    "length negation good_terms bad_terms"
)
_FINDINGS = (
    "right_result wrong_result result_appears result_derived near_result intermediates has_number "
    "has_working all_steps_true false_step slip_carried uses_givens unrelated_working hedged "
    "journal_lines"
)
_MEANING = "reference centrality question"


def _gaussian(state: Json, arrays: NamedArrays) -> Json:
    """Its signals were stored by position, in the order of the names above."""
    study = state.pop("study")
    state = {"contradicted": [], "argued": False, "phrasing": {}, "processes": study} | state
    if not study:
        return state
    state["phrasing"] = study.pop("phrasing")
    _rename(study, meaning="semantic", taught="weight_evidence")
    _rename(study["profile"], census="frequencies")
    _rename(study["semantic"], standards="standardisers")
    study["profile"] |= {"wording": _WORDING.split(), "findings": _FINDINGS.split()}
    study["semantic"]["signals"] = _MEANING.split()
    for point in study["profile"]["points"]:
        _rename(point, telling="discrimination")
    for posterior in (*study["cheap"], *study["full"]):
        _rename(posterior, blur="smoothing")
    points = zip(study["weights"], study["cheap"], study["full"], study["cohorts"], strict=True)
    fields = "weights", "cheap", "full", "distribution"
    study["points"] = [dict(zip(fields, point, strict=True)) for point in points]
    return state


def _demonstrations(state: Json, arrays: NamedArrays) -> Json:
    return state | {"arrays": {name: name for name in arrays}}


def _mixture(state: Json, arrays: NamedArrays) -> Json:
    names, memory = _group("Names", arrays), _group("Memory", arrays)
    ends = np.cumsum(arrays["Names.widths"][:-1])
    vectors = {f"view {n}": v for n, v in enumerate(np.hsplit(arrays["Names.vectors"], ends))}
    arrays |= vectors
    for view in state["views"]:
        view["type"] = {"EncoderView": "encoder", "PromptView": "prompt"}[view["type"]]
    return state | {
        "label_vectors": list(vectors),
        "names": names,
        "tf_idf": {"terms": state["terms"], "idf": memory["rarity"]},
        "space": _group("Space", arrays),
        "index": {"points": memory["points"], "fingerprints": memory["prints"]},
        "mixture": _group("Mixture", arrays) | {"ratios": "Mixture.lifts"},
        "novelty": None,
        "quick": state["gate"] and state["gate"] | {"weights": memory["quick"]},
    }


def _prompting(state: Json, arrays: NamedArrays) -> Json:
    network = _group("network", arrays)
    head = {name: name for name in arrays if not name.startswith("network.")}
    weights = {"lora_rank": state["lora_rank"], "network": network, "head": head}
    return state | {"config": state["design"], "weights": weights, "novelty_filter": None}


def _group(prefix: str, arrays: NamedArrays) -> Json:
    """The names of the arrays called `prefix.field`, by field."""
    return {n.removeprefix(f"{prefix}."): n for n in arrays if n.startswith(f"{prefix}.")}


def _rename(record: Json, **names: str) -> None:
    for old, new in names.items():
        record[new] = record.pop(old)


FROM_FORMAT_1: dict[str, Callable[[Json, NamedArrays], Json]] = {
    "gaussian": _gaussian,
    "demonstrations": _demonstrations,
    "mixture": _mixture,
    "prompting": _prompting,
}
