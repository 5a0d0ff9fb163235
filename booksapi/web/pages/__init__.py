"""Pages for people. They are rendered on the server from the same operations as every other door."""

from flask import Flask

from booksapi.web.pages import notes, reader, search, shelf, sign_in
from booksapi.web.pages.layout import install


def add_pages(app: Flask) -> None:
    install(app)
    for module in (shelf, reader, search, notes, sign_in):
        app.register_blueprint(module.pages)
