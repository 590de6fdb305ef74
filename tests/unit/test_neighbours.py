"""A text's result owes nothing to the texts beside it, at either precision.

Only float32 sums after the network may differ, far below the three places that a file shows.
"""

import random
from itertools import product

import pytest
import torch
from msgspec.structs import replace

from fewmark_shared.options import Options
from fewmark_shared.records import HumanLabel, HumanMark, Label, LabelSet, Point, Question, Text
from fewmark_worker.classification import mixture, prompting
from fewmark_worker.grading import gaussian
from fewmark_worker.method import Context, Sample, TrainingSet
from fewmark_worker.runtime import models as loading
from fewmark_worker.runtime.device import has_onednn
from fewmark_worker.runtime.encoder import DEFAULT_ENCODERS
from tests.support.random_models import masked_lm

pytestmark = pytest.mark.skipif(not has_onednn(), reason="elsewhere, batches are padded")

OPENINGS = ["", "I think ", "It must be so, as we saw last week, because "]
CAUSES = ["the metal", "hot soup", "a cold hand", "steam, and 3 x 4 = 12,", "金属"]
EFFECTS = ["conducts heat", "is shiny", "carries the warmth up to the handle " * 3, "熔化了!"]
TEXTS = [Text(f"{a}{b} {c}") for a, b, c in product(OPENINGS, CAUSES, EFFECTS)]
QUESTION = Question("q", "Why is the spoon hot?", (Point("", ("Metal conducts heat.",), 1),))
LABELS = LabelSet((Label("heat"), Label("light")))


@pytest.fixture(scope="module", params=["as it comes", "int8"])
def models(request):
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "int8":
            patch.setattr(loading, "fast_dtype", lambda: torch.float32)
            patch.setattr(loading, "gains_by_int8", lambda: True)
        yield loading.Models()


@pytest.mark.parametrize("name", ["grading", "classification", "ptc"])
def test_in_any_company(models, name, tmp_path):
    if name == "grading":
        method, subject, options = gaussian, QUESTION, Options(full=True)
        humans = HumanMark(0), HumanMark(1)
    else:
        method, subject = (prompting if name == "ptc" else mixture), LABELS
        options = Options(lm=masked_lm(tmp_path), encoder=DEFAULT_ENCODERS["en"], epochs=1)
        options = replace(options, method="ptc") if name == "ptc" else options
        humans = HumanLabel("light"), HumanLabel("heat")
    samples = [Sample(t.text, t, humans["heat" in t.text]) for t in TEXTS[::7]]
    context, training_set = (
        Context(options, models),
        TrainingSet(subject, samples, {TEXTS[1]: 1}, 1),
    )
    model = method.load(method.fit([training_set], context)[0].artifact, context)
    together = dict(zip(TEXTS, model.apply(subject, TEXTS), strict=True))
    assert len({result.confidence for result in together.values()}) > len(TEXTS) / 3
    draw = random.Random(0)
    for size in (1, 1, 1, 2, 5, 17, len(TEXTS)):
        some = draw.sample(TEXTS, size)
        for text, result in zip(some, model.apply(subject, some), strict=True):
            assert result.confidence == pytest.approx(together[text].confidence, abs=2e-5)
            assert replace(result, confidence=0) == replace(together[text], confidence=0)


def test_int8_leaves_a_prompts_close_calls_to_the_exact_network(models, tmp_path):
    options = Options(method="ptc", lm=masked_lm(tmp_path))
    labels = LabelSet((Label("热"), Label("光")))
    samples = [
        Sample(t.text, t, HumanLabel("热" if "heat" in t.text else "光")) for t in TEXTS[::7]
    ]
    training_set = TrainingSet(labels, samples, dict.fromkeys(TEXTS, 1), len(TEXTS))
    (fitted,) = prompting.fit([training_set], Context(options, models))
    rounded, exact = (
        dict(
            zip(
                TEXTS,
                prompting.load(fitted.artifact, Context(options, m)).apply(labels, TEXTS),
                strict=True,
            )
        )
        for m in (models, models.without_int8())
    )
    close = set(TEXTS) - fitted.results.keys()
    assert bool(close) == models.int8
    assert all(rounded[text] == exact[text] for text in close)
    assert [r.label for r in rounded.values()] == [r.label for r in exact.values()]
