"""Opens pages in headless Chromium. Any request or script error in one fails its test."""

import pytest
from pages import installed
from playwright.sync_api import sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="package")
def browser():
    program = installed("chromium", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def visit(browser):
    contexts, opened, requests, errors = [], set(), [], []

    def visit(path, fragment="", script="", **options):
        contexts.append(
            browser.new_context(**{"viewport": {"width": 1280, "height": 720}, **options})
        )
        page = contexts[-1].new_page()
        page.set_default_timeout(20_000)
        page.add_init_script(script)
        page.on("request", lambda request: requests.append(request.url.partition("#")[0]))
        page.on("pageerror", errors.append)
        # A request that the page's own policy blocks is reported here.
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        opened.add(path.as_uri())
        page.goto(path.as_uri() + fragment)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert errors == []
    assert {url for url in requests if not url.startswith(("data:", "blob:"))} == opened
