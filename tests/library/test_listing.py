"""Filtering and sorting the list of books, and telling namesakes apart."""

import pytest

from tests.support.epubs import story

BOOKS = [
    ("The Sign of the Four", {"authors": ["Arthur Conan Doyle"], "series": "Holmes", "series_index": 10}),
    (
        "A Study in Scarlet",
        {"authors": ["Doyle, Arthur Conan"], "series": "holmes", "series_index": 2, "tags": "Crime"},
    ),
    ("紅樓夢", {"authors": ["曹雪芹"], "language": "zh-Hant", "tags": "小說"}),
    ("Émile", {}),
    ("Ulysses", {"authors": ["Zed Abel Jr."], "tags": "crime fiction"}),
]
SIGN, STUDY, DREAM, EMILE, ULYSSES = (title for title, _ in BOOKS)


@pytest.fixture(scope="module")
def shelf(shared_api):
    for title, details in BOOKS:
        shared_api.send("PATCH", f"/api/books/{shared_api.add(title=title)}", **details)
    return shared_api


@pytest.mark.parametrize(
    ("asked", "titles"),
    [
        ({"q": "doyle sign"}, [SIGN]),
        ({"q": "Doyle, holmes"}, [STUDY, SIGN]),
        ({"q": "曹雪芹《红楼梦》"}, [DREAM]),
        ({"language": "Chinese"}, [DREAM]),
        ({"language": "zh-Hans"}, []),
        ({"tag": "crime"}, [STUDY]),
        ({"tag": "小说"}, [DREAM]),
        ({"series": "HOLMES"}, [STUDY, SIGN]),
        ({"series": "Holmes", "q": "four"}, [SIGN]),
        ({"sort": "title"}, [EMILE, DREAM, SIGN, STUDY, ULYSSES]),
        ({"order": "author"}, [ULYSSES, DREAM, STUDY, SIGN, EMILE]),
        ({"order": "added"}, [ULYSSES, EMILE, DREAM, STUDY, SIGN]),
    ],
)
def test_books_are_filtered_and_sorted_on_every_page(shelf, asked, titles):
    assert [book["title"] for book in shelf.every("books", "/api/books", limit=2, **asked)] == titles


def test_namesakes_are_told_apart_by_what_differs(api, cli):
    for name, language, text in [
        ("1818.epub", "en", "Ice."),
        ("1831.epub", "en", "More ice."),
        ("fr.epub", "fr", "Gel."),
    ]:
        api.import_file(name, story([("I", [text])], title="Frankenstein", language=language), new=True)
    assert api.problem(400, "GET", "/api/books/Frankenstein")["detail"].endswith(
        "frankenstein (Frankenstein; en; 1818.epub; 4 characters), "
        "frankenstein-2 (Frankenstein; en; 1831.epub; 9 characters), "
        "frankenstein-3 (Frankenstein; fr; fr.epub; 4 characters)."
    )
    assert all("fr · fr.epub" in api.call("GET", page).text for page in ("/", "/search"))
    assert (
        cli.run("books", "--language", "en")
        .stdout.splitlines()[1]
        .startswith("frankenstein-2\tFrankenstein\t\t1 ch.\ten; 1831.epub; 9 characters; added 2")
    )
