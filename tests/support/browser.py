"""A real Chromium: the one that CHROMIUM names, or else the one on the path."""

import os
import shutil
from contextlib import contextmanager

import pytest


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright:
        # Only loopback resolves, so neither the browser nor a page can reach anything else.
        rules = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=path, args=[rules])


@contextmanager
def watched(browser, home, **options):
    """A page that must raise no error, open no dialog and ask for nothing outside `home`."""
    with browser.new_context(**options) as context:
        page, trouble = context.new_page(), []
        page.on("pageerror", trouble.append)
        page.on("dialog", lambda dialog: (trouble.append(dialog), dialog.dismiss()))
        page.on("request", lambda each: each.url.startswith(home) or trouble.append(each.url))
        yield page
        assert trouble == []
