import pytest

from fewmark_shared.options import Options
from fewmark_shared.records import HumanLabel
from fewmark_worker.artifacts import Artifact
from fewmark_worker.classification.mixture import learning
from fewmark_worker.method import Context, Sample, TrainingSet
from fewmark_worker.runtime.encoder import DEFAULT_ENCODERS
from tests.support.topics import LABELS, TRUTH


@pytest.fixture
def fit(models):
    def fit(batch=TRUTH, examples=(), labels=LABELS, base=None, pairs=(), judged=(), **options):
        knowledge = repr(pairs) if pairs else None
        options = Options(**{"encoder": DEFAULT_ENCODERS["en"], **options}, knowledge=knowledge)
        context = Context(
            options, models, {"": base} if base else {}, knowledge=lambda: iter(pairs)
        )
        samples = [Sample(f"id {t.text}", t, HumanLabel(examples[t])) for t in examples]
        training_set = TrainingSet(
            labels, samples, dict.fromkeys(batch, 1), len(batch), judged=dict(judged)
        )
        (fitted,) = learning.fit([training_set], context)
        model = learning.load(Artifact.from_bytes(fitted.artifact.to_bytes()), context)
        return fitted, lambda *texts: model.apply(labels, texts)

    return fit
