"""Pages for people. They are rendered on the server from the same operations as every other door."""

from flask import Flask

from booksapi.web.pages import entry, notes, reading, searching, shelf
from booksapi.web.pages.rendering import install


def add_pages(app: Flask) -> None:
    install(app)
    for module in (shelf, reading, searching, notes, entry):
        app.register_blueprint(module.pages)
