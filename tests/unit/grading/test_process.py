import numpy as np
import pytest
from scipy.sparse import csr_array

from fewmark_worker.grading.lexical.process import OrdinalProcess, ProcessInputs


def inputs(features):
    zeros = np.zeros(len(features))
    return ProcessInputs(zeros, features, csr_array((len(features), 1)), zeros, zeros)


def fitted(features, levels):
    marks = np.eye(3)[levels]
    return OrdinalProcess.fit(inputs(features), marks, marks.sum(0))


@pytest.fixture(scope="module")
def distribution():
    dice = np.random.default_rng(0)
    features = dice.normal(size=(3000, 8))
    merit = features @ dice.normal(size=8) + dice.normal(size=3000)
    return features, np.digitize(merit, np.quantile(merit, [0.3, 0.6]))


def test_its_chances_are_calibrated(distribution):
    features, levels = distribution
    chances = fitted(features[:80], levels[:80]).forecast(inputs(features[80:])).chances
    right = chances.argmax(1) == levels[80:]
    assert right.mean() > 0.65
    assert chances.max(1).mean() == pytest.approx(right.mean(), abs=0.05)


def test_leaving_out_is_nearly_refitting(distribution):
    features, levels = (part[:40] for part in distribution)
    left_out = fitted(features, levels).left_out()
    for row in range(5):
        without = fitted(np.delete(features, row, 0), np.delete(levels, row))
        refitted = without.forecast(inputs(features[[row]]))
        assert left_out.chances[row] == pytest.approx(refitted.chances[0], abs=0.08)
        assert row not in left_out.nearest[row]
