"""What the pages hold, as far as it shows without a browser."""

import json
import re

from booksapi.web.pages.layout import HERE
from tests.support.epubs import story_files, zipped


def test_an_empty_library_says_what_to_do_and_a_cover_is_served(api):
    assert "booksapi import" in api.call("GET", "/").text
    files = story_files() | {"book/c.png": b"\x89PNG..."}
    files["book/package.opf"] = files["book/package.opf"].replace(
        "</manifest>", '<item id="c" href="c.png" properties="cover-image"/></manifest>'
    )
    api.import_file("a.epub", zipped(files))
    assert (
        api.call("GET", re.search(r'class="cover" src="([^"]+)', api.call("GET", "/").text)[1]).mimetype == "image/png"
    )


def test_every_phrase_has_its_chinese():
    chinese = json.loads((HERE / "zh.json").read_bytes())
    templates = "".join(path.read_text("utf-8") for path in (HERE / "templates").iterdir())
    phrases = {phrase for _, phrase in re.findall(r"""say\((["'])(.+?)\1""", templates)}
    assert phrases and phrases <= chinese.keys()


def test_long_contents_can_be_filtered_down_to_chapters_without_their_volumes(api):
    volumes = (f"# Book {book}\n" + "".join(f"## Chapter {n}\nRain.\n" for n in range(1, 81)) for book in (1, 2))
    api.import_file("a.md", "".join(volumes))
    assert api.call("GET", "/book/a").text.count("<summary lang") == 2
    filtered = api.call("GET", "/book/a?q=chapter")
    assert filtered.status_code == 200 and "Book 2 · Chapter 80" in filtered.text
