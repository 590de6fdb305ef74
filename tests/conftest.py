"""Fixtures that every kind of test may use."""

import os

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _no_deployment():
    """A developer's own FEWMARK_DATABASE_URL must never be what the tests write to."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("FEWMARK_")]:
            patch.delenv(name)
        yield


@pytest.fixture(scope="session")
def models():
    from fewmark_worker.runtime.models import Models

    return Models()


@pytest.fixture(scope="module")
def browser():
    """Not for the session: while Playwright runs, its event loop keeps out any other."""
    from tests.support.browser import chromium

    with chromium() as running:
        yield running
