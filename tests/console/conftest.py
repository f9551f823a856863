import os
import shutil

import pytest

from tests.console.person import NAME, sign_in, visitor


@pytest.fixture
def person(stack):
    with visitor(stack.api_url) as client:
        sign_in(client, stack.console_password).raise_for_status()
        yield client


@pytest.fixture
def browser():
    """For one test only: while Playwright runs, its event loop would be in the way of async tests."""
    from playwright.sync_api import sync_playwright

    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        stop = pytest.fail if os.environ.get("CI", "").lower() in ("true", "1") else pytest.skip
        stop("no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def visit(browser, stack):
    """Opens a console page in one signed-in tab, and gives that tab."""
    page = browser.new_page(base_url=stack.api_url)
    page.goto("/console/sign-in")
    page.get_by_label("Your name").fill(NAME)
    page.get_by_label("Password").fill(stack.console_password)
    page.get_by_role("button", name="Sign in").click()

    def opened(path):
        assert page.goto(f"/console{path}").ok, path
        return page

    return opened
