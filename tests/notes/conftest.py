import shutil

import pytest


class Notes:
    """The notes of one small book."""

    def __init__(self, api):
        self.api, self.book = api, api.add()
        self.url, self.folder = f"/api/books/{self.book}/memory", api.library.shelf.memory / self.book

    def write(self, path, content, **more):
        return self.api.note(self.book, path, content, **more)

    def edit(self, path, **changes):
        return self.api.send("PATCH", f"{self.url}/{path}", **changes)

    def read(self, path, **more):
        return self.api.get(f"{self.url}/{path}", **more)

    def text(self, path, **more):
        return self.read(path, **more)["content"]

    def history(self, path):
        return self.api.get(f"{self.url}-history", path=path)["changes"]

    def problems(self):
        return {(each["path"], each["kind"]) for each in self.api.every("problems", f"{self.url}-check")}

    def recalled(self, q, **more):
        return [note["path"] for note in self.api.every("notes", "/api/recall", q=q, book=self.book, **more)]


@pytest.fixture
def notes(api):
    return Notes(api)


@pytest.fixture(scope="module")
def _notes_of_the_module(shared_api):
    return Notes(shared_api)


@pytest.fixture
def shared_notes(_notes_of_the_module):
    """An empty folder of notes in a library that the module shares, for tests that need no empty history."""
    yield _notes_of_the_module
    shutil.rmtree(_notes_of_the_module.folder, ignore_errors=True)
