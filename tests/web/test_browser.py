"""The pages, in headless Chromium."""

import json
import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.support.callers import bearer
from tests.support.epubs import story, story_files, write, zipped
from tests.support.exports import claude
from tests.support.processes import program

pytestmark = pytest.mark.slow
HOSTILE = '<img src=x onerror="window.hacked=1"><script>window.hacked=1</script>'
LAN_HOST = "books.test"  # which a browser trusts less than loopback
CLOCK = "/book/the-tide-clock"


@pytest.fixture(scope="module")
def browser():
    path = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path,
            args=[
                "--disable-background-networking",
                "--no-proxy-server",
                f"--host-resolver-rules=MAP {LAN_HOST} 127.0.0.1",
            ],
            ignore_default_args=["--disable-back-forward-cache"],  # a person's browser has it
        )


@pytest.fixture
def visit(browser, product):
    """Opens a browser on the samples. The test fails if its console shows an error or a book's script has run."""
    product.serve("--samples")
    pages, errors = [], []

    def visit_(path, **options):
        pages.append(page := browser.new_context(base_url=product.base, **options).new_page())
        page.on("console", lambda message: errors.append(message.text) if message.type == "error" else None)
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.goto(path)
        return page

    yield visit_
    for page in pages:
        assert not page.evaluate("window.hacked")
        page.context.close()
    assert [error for error in errors if "409" not in error] == []


def test_import_by_choosing_and_by_dropping(visit, tmp_path):
    page = visit("/")
    files = {name: content for name, content in story_files().items() if name != "book/nav.xhtml"}
    page.set_input_files("#file", [write(tmp_path / "a.epub", zipped(files)), write(tmp_path / "b.pdf", "%PDF-")])
    page.get_by_role("button", name="Import").click()
    expect(page.locator("#results")).to_contain_text(re.compile("no usable table of contents.*ebook-convert", re.S))
    files = page.evaluate_handle(
        "() => { const all = new DataTransfer(); all.items.add(new File(['Plums.'], 'Dropped.txt')); return all }"
    )
    page.dispatch_event("body", "drop", {"dataTransfer": files})
    expect(page.locator(".shelf .title")).to_have_text(["Dropped", "The Orchard", "The Tide Clock", "听潮记"])


@pytest.mark.parametrize("scripts", [True, False])
def test_search_filter_by_the_chart_and_open_a_hit(visit, scripts):
    page = visit(CLOCK, java_script_enabled=scripts)
    page.get_by_placeholder("Search this book").fill("clove")
    page.keyboard.press("Enter")
    expect(page.locator(".hit mark")).to_have_text(["clove", "clove"])
    page.locator(".chart a").last.click()
    expect(page.locator(".where")).to_have_text(["9. Quarter Day"])
    page.get_by_role("link", name="Read at 9:3").click()
    expect(page.locator("p:target mark")).to_have_text("clove")
    page.goto("/search?book=the-tide-clock&q=clove&to_chapter=8&first=1&last=10")
    expect(page.locator(".where")).to_have_text(["4. The Log of the Marigold"])
    page.goto("/search?book=the-tide-clock&q=Harow")
    page.get_by_role("link", name="Harrow", exact=True).click()
    expect(page.locator(".hit mark").first).to_have_text("Harrow")


def test_the_reader_turns_by_key_copies_a_citation_and_resumes(visit, product):
    address = product.search("ting-chao-ji", "丁香油")["reader"].format(ref="4:5")
    page = visit(address, permissions=["clipboard-read", "clipboard-write"])
    expect(page.locator("article[lang=zh] p:target")).to_contain_text("丁香油")
    page.get_by_role("link", name="4:5").click()
    assert page.evaluate("navigator.clipboard.readText()") == f"[@ting-chao-ji/4:5] {address}"
    page.keyboard.press("ArrowRight")
    page.wait_for_url("**/5")
    page.goto("/book/ting-chao-ji")
    expect(page.get_by_role("link", name="Continue: 第五章")).to_be_visible()


def test_reading_stores_the_position_for_other_browsers_and_a_glance_does_not(visit, product):
    url, small = "/api/books/the-tide-clock", {"viewport": {"width": 400, "height": 300}}
    page = visit(f"{CLOCK}/at/5:4", **small)
    page.mouse.wheel(0, 300)
    page.goto(f"{CLOCK}/6")
    page.goto(f"{CLOCK}/2")
    assert "position" not in product.get(url)
    with page.expect_response(f"**{url}"):
        page.evaluate("scrollBy(0, document.getElementById('p3').getBoundingClientRect().top + 2)")
    assert product.get(url)["position"] == "2:3"
    other = visit(CLOCK, **small)
    other.get_by_role("link", name="Continue").click()
    expect(other.locator("p:target")).to_have_id("p3")
    other.keyboard.press("ArrowRight")
    other.wait_for_url("**/3")
    with other.expect_response(lambda response: '"3:2"' in (response.request.post_data or "")):
        other.evaluate("scrollBy(0, document.getElementById('p2').getBoundingClientRect().top + 2)")
    page.goto(CLOCK)
    expect(page.get_by_role("link", name="Continue")).to_have_attribute("href", f"{CLOCK}/at/3:2")


def test_a_note_is_edited_and_a_conflict_keeps_what_was_typed(visit, product):
    url = "/api/books/the-tide-clock/memory"
    product.call("PUT", f"{url}/Nell.md", {"content": "See [[Quill]]."})
    page = visit(f"{CLOCK}/notes/Nell.md")
    page.get_by_role("link", name="Quill").click()
    page.get_by_label("Text").fill("**Keeper**: “He is a decent man” [@3:5]")
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".hit")).to_contain_text("You might do worse")
    expect(page.get_by_role("link", name="Nell.md")).to_be_visible()
    page.get_by_role("link", name="Edit").click()
    product.call("PUT", f"{url}/Quill.md", {"content": "Theirs.", "mode": "replace"})
    page.get_by_label("Text").fill("\nMine.\nAll of it.")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("del")).to_have_text("-Theirs.")
    expect(page.get_by_label("Text")).to_have_value("\nMine.\nAll of it.")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="History").click()
    assert product.get(f"{url}/Quill.md")["content"] == "\nMine.\nAll of it."
    page.get_by_role("button", name="Restore").first.click()
    expect(page.locator("article")).to_have_text("Theirs.")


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


def test_json_in_a_browser_is_indented_and_its_links_can_be_followed(visit):
    page = visit("/api/books?limit=1")
    page.get_by_role("link", name="offset=1").click()
    assert json.loads(page.inner_text("pre"))["books"][0]["title"] == "听潮记"


@pytest.mark.parametrize(("locale", "scheme", "width"), [("en-GB", "light", 1200), ("zh-CN", "dark", 375)])
def test_every_page_is_accessible_fits_and_keeps_hostile_text_as_text(
    visit, product, cli, tmp_path, locale, scheme, width
):
    chapters = [(HOSTILE, [f"Frost {HOSTILE}"]), *((f"Day {n}", ["Rain."]) for n in range(200))]
    export = write(
        tmp_path / "a.json", json.dumps([claude(HOSTILE, [("user", HOSTILE), ("assistant", "```\ncode\n```")])])
    )
    book = cli.imports(write(tmp_path / "a.epub", story(chapters, title=HOSTILE)), export)[0]["book"]["id"]
    note = f"---\ntitle: '{HOSTILE}'\nstatus: refuted\n---\n{HOSTILE} [x](javascript:alert(1)) "
    note += f"![x](http://other.example/x.png) [[{HOSTILE}]] [@1:1] [@9:9]\n\n| a |\n|-:|\n| b |"
    assert product.call("PUT", f"/api/books/{book}/memory/frost.md", {"content": note})[0] == 201
    assert product.call("POST", "/api/todos", {"text": HOSTILE})[0] == 200
    page = visit("/", locale=locale, color_scheme=scheme, viewport={"width": width, "height": 800})
    of_the_book = [
        "",
        "/1",
        "/notes",
        "/notes/frost.md",
        "/notes/frost.md?view=edit",
        "/notes/frost.md?view=history",
        "/new-note",
    ]
    others = [
        "/",
        f"/search?book={book}&q=frost",
        f"/search?q={HOSTILE}",
        "/search?book=chats&q=code",
        "/book/chats-claude/1",
        "/todos",
        "/operations",
    ]
    for path in [*(f"/book/{book}{end}" for end in of_the_book), *others]:
        response = page.goto(path)
        assert response.status == 200 and "default-src 'none'" in response.headers["content-security-policy"], path
        assert page.get_attribute("html", "lang") == locale[:2] and not page.evaluate("window.hacked")
        assert not page.locator("main script, main img:not(.cover), a[href^=javascript]").count(), path
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
        serious = [each for each in Axe().run(page).response["violations"] if each["impact"] in ("serious", "critical")]
        assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == [], path
