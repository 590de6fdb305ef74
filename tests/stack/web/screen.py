"""Work the marking screen."""

from playwright.sync_api import expect


def on_screen(page):
    expect(page.locator("#answer")).to_be_visible()
    return int(page.locator("#answer").get_attribute("data-number"))


def press(page, *keys):
    """The number of the answer that they were pressed on, once what they did is saved."""
    number = on_screen(page)
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator("#saving")).to_have_text("Saved")
    return number
