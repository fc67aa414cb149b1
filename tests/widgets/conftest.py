import re

import pytest
from chromium import write_widget_page
from playwright.sync_api import expect


@pytest.fixture
def show(page, tmp_path):
    def show(widget):
        if (
            page.url != "about:blank"
        ):  # or the same widget would come back as it was left
            page.evaluate("sessionStorage.clear()")
        page.goto(write_widget_page(widget, tmp_path))
        expect(page.locator("[data-widget]")).to_be_visible()

    yield show
    assert not re.search("NaN|Infinity|undefined", page.inner_html("[data-widget]"))
