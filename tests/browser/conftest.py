import os
import sys

import pytest
from driving import Visitor, find_chromium, launch, serving
from playwright.sync_api import sync_playwright
from truths import ROOT


@pytest.fixture(scope="package")
def browser():
    if find_chromium() is None and "FIREFOX" not in os.environ:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("The browser tests need Chromium on PATH, or its path in CHROMIUM.")
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="package")
def address(browser):
    command = [sys.executable, "-m", "streamlit", "run", "app.py", "--server.headless=true"]
    with serving([*command, "--server.port"], ROOT) as (address, _):
        yield address


@pytest.fixture
def chromium(browser):
    if browser.browser_type.name != "chromium":
        pytest.skip("Playwright reports no downloads from Firefox, and cannot move a finger there.")


@pytest.fixture
def new_visitor(browser, address):
    """Each has a browser profile of its own. None may meet a script error or leave this machine."""
    contexts, faults = [], []

    def note(request):
        if not request.url.startswith(("http://localhost", "blob:", "data:", "file:")):
            faults.append(request.url)

    def arrive(path="", at=address, size=(1280, 720), **options):
        viewport = dict(zip(("width", "height"), size, strict=True))
        contexts.append(browser.new_context(viewport=viewport, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", note)
        visitor = Visitor(page, at)
        visitor.open(path)
        return visitor

    yield arrive
    for context in contexts:
        context.close()
    assert not faults
