import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def browser():
    program = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "Install Chromium, or name it in CHROMIUM"
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program, args=flags) as launched:
        yield launched


@pytest.fixture(params=[1000, 360], ids=["desktop", "phone"])
def page(request, browser, service):
    """The page at /. Set SCREENSHOTS to a folder to keep a picture of where each test ends."""
    faults = []
    with browser.new_context(viewport={"width": request.param, "height": 800}) as context:
        opened = context.new_page()
        opened.on("pageerror", faults.append)
        opened.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        own = ("http://127.0.0.1:", "data:", "blob:")
        opened.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        opened.goto(service.url)
        yield opened
        if folder := os.environ.get("SCREENSHOTS"):
            opened.screenshot(path=f"{folder}/{request.node.name}.png", full_page=True)
        assert "/docs" in opened.url or opened.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert not faults
