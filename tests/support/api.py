"""The Flask application, called in this process."""

from booksapi.library.ingest.importer import Options
from booksapi.library.ingest.sources import Source
from booksapi.library.samples import sample_sources
from booksapi.storage.postgres import queries
from booksapi.web.app import create_app
from tests.support import epubs


class Reads:
    """What a caller of the API does with `get`, in a process of its own or in this one."""

    def every(self, key, url, **parameters):
        page = self.get(url, **parameters)
        items = list(page[key])
        while page["next"]:
            page = self.get(page["next"])
            items += page[key]
        return items

    def book_ids(self):
        return [book["id"] for book in self.every("books", "/api/books")]

    def search(self, book, q, **parameters):
        return self.get("/api/search", book=book, q=q, **parameters)

    def refs(self, book, q, **parameters):
        return [ref for hit in self.every("hits", "/api/search", book=book, q=q, **parameters) for ref in hit["refs"]]

    def chapters(self, book):
        return [
            (entry["title"], [each["text"] for each in self.every("paragraphs", f"/api/books/{book}/chapters/{n}")])
            for n, entry in enumerate(self.every("chapters", f"/api/books/{book}/toc"), 1)
        ]


class Api(Reads):
    def __init__(self, library, scratch, headers=None):
        self.library, self.scratch, self.headers = library, scratch, headers or {}
        self.client = create_app(library).test_client()

    def call(self, method, url, headers=None, **request):
        return self.client.open(url, method=method, headers=self.headers | (headers or {}), **request)

    def get(self, url, **parameters):
        response = self.call("GET", url, **{"query_string": parameters} if parameters else {})
        assert response.status_code == 200, response.text
        return response.json

    def send(self, method, url, **body):
        response = self.call(method, url, json=body)
        assert response.status_code in (200, 201), response.text
        return response.json

    def problem(self, status, method, url, **request):
        response = self.call(method, url, **request)
        assert (response.status_code, response.mimetype) == (status, "application/problem+json"), response.text
        assert all(response.json[key] for key in ("api_version", "title", "code", "detail", "hint"))
        return response.json

    def import_file(self, name, data, **options):
        (outcome,) = self.library.import_sources(
            [Source.at(epubs.write(self.scratch / name, data))], Options(**options)
        )
        return outcome

    def add(self, chapters=epubs.ORCHARD, **details):
        outcome = self.import_file("book.epub", epubs.story(chapters, **details))
        assert outcome.book, outcome.error
        return outcome.book.id

    def rows_key(self, book):
        """The key of a book's rows, which changes when it is indexed again."""
        with self.library.database.snapshot() as connection:
            return queries.book(connection, book).key

    def add_samples(self):
        with sample_sources() as sources:
            return [outcome.book.id for outcome in self.library.import_sources(sources, Options())]

    def note(self, book, path, content, **more):
        return self.send("PUT", f"/api/books/{book}/memory/{path}", content=content, **more)
