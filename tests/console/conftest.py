import os
import shutil

import pytest

from tests.console.person import sign_in, visitor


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
