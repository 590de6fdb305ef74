"""What must hold of every page."""

from axe_playwright_python.sync_playwright import Axe


def check_looks(page):
    """axe finds nothing serious, and nothing makes the page scroll sideways."""
    found = Axe().run(page).response["violations"]
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
