"""Signing out, in Chromium and in Firefox."""

import re

import pytest
from playwright.sync_api import expect
from selenium import webdriver
from selenium.common import WebDriverException
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from tests.support.browsers import LAN_HOST
from tests.support.callers import bearer
from tests.support.processes import eventually, program

pytestmark = pytest.mark.slow


def source_of(firefox):
    try:
        return firefox.page_source
    except WebDriverException:  # between two pages there is no document
        return ""


@pytest.mark.parametrize(("host", "scripts"), [("127.0.0.1", False), (LAN_HOST, True)])
def test_after_signing_out_neither_back_nor_the_old_cookie_shows_anything(browser, product, host, scripts):
    product.settings["token"] = "owner-key"
    product.serve().call("POST", "/api/todos", {"text": "Buy quinces"}, bearer("owner-key"))
    assert "BOOKSAPI_TOKEN is short" in product.log
    with browser.new_context(base_url=f"http://{host}:{product.port}", java_script_enabled=scripts) as context:
        page = context.new_page()
        page.goto("/todos")
        page.locator("[name=token]").fill("owner-key")
        page.keyboard.press("Enter")
        expect(page.locator("main")).to_contain_text("Buy quinces")
        page.goto("/api/todos")
        page.goto("/todos")
        (cookie,) = context.cookies()
        page.get_by_role("button", name="Sign out").click()
        page.wait_for_url("**/sign-in")
        for _ in range(3):
            page.go_back(wait_until="commit")
            expect(page.locator("body")).to_contain_text(re.compile("token", re.I))
            assert "quinces" not in page.content()
    copied = {"Cookie": f"{cookie['name']}={cookie['value']}"}
    assert {product.call("GET", "/api/todos", headers=copied)[0] for _ in range(20)} == {401}
    product.stop()
    assert product.serve().call("GET", "/api/todos", headers=copied)[0] == 401


@pytest.mark.parametrize(("host", "scripts"), [("127.0.0.1", False), (LAN_HOST, True)])
def test_back_shows_nothing_in_firefox_either(product, host, scripts):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.add_argument("--headless")
    preferences = {"network.proxy.type": 0, "network.dns.localDomains": LAN_HOST, "javascript.enabled": scripts}
    for name, value in preferences.items():
        options.set_preference(name, value)
    service = webdriver.FirefoxService(program("geckodriver"))
    product.settings["token"] = "owner-key"
    product.serve().call("POST", "/api/todos", {"text": "Buy quinces"}, bearer("owner-key"))
    base = f"http://{host}:{product.port}"
    with webdriver.Firefox(options, service) as firefox:
        firefox.get(f"{base}/todos")
        firefox.find_element(By.NAME, "token").send_keys("owner-key", Keys.ENTER)
        eventually(lambda: "Buy quinces" in source_of(firefox))
        for path in ("/api/todos", "/todos"):
            firefox.get(base + path)
        firefox.find_element(By.CSS_SELECTOR, "#sign-out button").click()
        eventually(lambda: firefox.current_url.endswith("/sign-in"))
        for _ in range(3):
            firefox.back()
            eventually(lambda: "token" in source_of(firefox).lower(), 10)
            assert "quinces" not in firefox.page_source
