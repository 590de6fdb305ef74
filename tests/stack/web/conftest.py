"""The app on the tests' stack, and a real Chromium."""

import pytest
from playwright.sync_api import expect

from tests.support.served import serving

expect.set_options(timeout=120_000)


@pytest.fixture(scope="session")
def site(client):
    with serving(client, upload_megabytes=2) as site:
        yield site


@pytest.fixture(scope="session")
def admin(site):
    return site.http("admin", "admin")


@pytest.fixture
def visit(site, browser):
    """Opens a page as someone, or as no one. A script's error or a breach of the policy fails."""
    contexts, faults = [], []

    def visit(path, name="admin", role="admin", *, language="en", width=1280):
        size = {"width": width, "height": 800}
        contexts.append(browser.new_context(base_url=site.url, locale=language, viewport=size))
        contexts[-1].add_cookies([site.cookie(name, role)] if name else [])
        page = contexts[-1].new_page()
        page.set_default_timeout(120_000)
        page.on("pageerror", faults.append)
        page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(path)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []
