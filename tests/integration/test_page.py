"""The HTML report in a real browser."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from arithmeval.report.output import write_report
from tests.support.trials import results, trial, trials

HOSTILE = '</script><img src="http://127.0.0.1:9/x" onerror="console.error(1)"><!-- $& 9'


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    browser_path = shutil.which("chromium") or shutil.which("google-chrome")
    if not browser_path and not os.environ.get("ARITHMEVAL_REQUIRE_BROWSER"):
        pytest.skip("Chromium is not installed")
    path = tmp_path_factory.mktemp("page") / "report.html"
    found = trials(lambda problem, _: problem.operator != "*", cases=5)
    write_report(path, [results([*found, trial("40 + 2", HOSTILE)], model=HOSTILE)])
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser_path).new_page()
        page.set_viewport_size({"width": 375, "height": 700})
        trouble, requests = [], []
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        yield page
        assert trouble == []
        assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]


def test_the_page(page):
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert page.evaluate("[...document.images].every(image => image.naturalWidth && image.alt)")
    expect(page.get_by_role("status")).to_have_text("81 of 81 trials match; 50 shown.")
    page.get_by_role("button", name="Show more").click()
    expect(page.locator("#rows tr")).to_have_count(81)

    page.select_option("select[name=outcome]", "wrong")
    page.select_option("select[name=arm]", "tool")
    expect(page.locator("#rows tr")).to_have_count(10)
    page.get_by_role("button", name="expected").click()
    expected = list(map(float, page.locator("#rows td:nth-child(5)").all_inner_texts()))
    assert expected == sorted(expected)

    for name in ("outcome", "arm"):
        page.select_option(f"select[name={name}]", "")
    page.get_by_label("search").fill('onerror="console.error(1)"><!-- $& 9"')
    page.locator("#rows button").focus()
    page.keyboard.press("Enter")
    expect(page.locator("#rows pre")).to_contain_text(HOSTILE)
