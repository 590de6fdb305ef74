import pytest

from fewmark_worker.classification.core.masked_lm import MaskedLM
from tests.support.random_models import masked_lm


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    return masked_lm(tmp_path_factory.mktemp("masked_lm"))


@pytest.fixture
def lm(models, tiny):
    return MaskedLM.warm(models, tiny)
