"""The arguments in an HTTP request, wherever and however they were sent."""

import json
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any, BinaryIO, NamedTuple, cast
from urllib.parse import unquote_to_bytes

from flask import Request

from booksapi.api.arguments import disagreement, snake_case, spelled
from booksapi.api.registry import Operation, operations
from booksapi.errors import BadRequest
from booksapi.library.notes import MAX_NOTE_BYTES

Pairs = list[tuple[str, Any]]

# A note of the largest size, with every byte escaped.
MAX_BODY_BYTES = 6 * MAX_NOTE_BYTES + 10_000
_MULTIPART_OVERHEAD = 100_000
_OF_EVERY_CALL = ("action", "api_version", "format", "pretty", "token")


class Body(NamedTuple):
    pairs: Pairs
    upload: BinaryIO | None = None


def _text(data: bytes, where: str, charset: str = "utf-8") -> str:
    try:
        return data.decode(charset)
    except (UnicodeError, LookupError):
        raise BadRequest("bad_encoding", f"{where} is not valid {charset[:20]}.", "Send text as UTF-8.") from None


def form_pairs(data: bytes, where: str) -> Pairs:
    """Parse a query or a form. Werkzeug would hide bytes that are not UTF-8, and a search would find nothing."""
    fields = (field.replace(b"+", b" ").partition(b"=") for field in data.split(b"&") if field)
    return [(_text(unquote_to_bytes(name), where), _text(unquote_to_bytes(value), where)) for name, _, value in fields]


class _Object(dict[str, Any]):
    """A JSON object that remembers a key that was sent twice."""

    def __init__(self, pairs: Pairs) -> None:
        super().__init__(pairs)
        self.pairs = pairs


def _json_pairs(data: bytes) -> Pairs:
    try:
        value = json.loads(data, object_pairs_hook=_Object)
    except (ValueError, RecursionError) as error:
        raise BadRequest(
            "bad_json",
            f"The body is not valid JSON: {str(error)[:100]}.",
            'Send an object such as {"q": "poison"}, in UTF-8.',
        ) from None
    if not isinstance(value, _Object):
        raise BadRequest("bad_json", "The body is JSON, but not an object.", 'Send an object such as {"q": "poison"}.')
    return value.pairs


def _is_arguments(data: bytes) -> bool:
    """Tell whether a text body is the call's arguments under the wrong type, and not a note that is JSON."""
    try:
        names = {snake_case(name) for name, _ in _json_pairs(data)}
    except BadRequest:
        return False
    known = [*operations()["write_memory"].parameter_names, "book_id", "revision", "filename", "file", *_OF_EVERY_CALL]
    return "content" in names and all(get_close_matches(name, known, cutoff=0.75) for name in names)


def _multipart(request: Request, takes_upload: bool) -> Iterator[tuple[str, Any]]:
    yield from request.form.items(multi=True)
    for name, file in request.files.items(multi=True):
        if not takes_upload or name != "file":
            yield name, _text(file.read(MAX_BODY_BYTES), f"The file sent as {name}")


def read_body(request: Request, operation: Operation | None, max_file_bytes: int, may_upload: bool) -> Body:
    """Read a body as an upload, a note's text, JSON or a form. `operation` is None if the body is to name it."""
    if request.method == "GET" and request.environ.keys().isdisjoint(("CONTENT_LENGTH", "HTTP_TRANSFER_ENCODING")):
        return Body([])
    takes_upload = may_upload and (operation is None or operation.takes_upload)
    is_multipart = request.mimetype == "multipart/form-data"
    if takes_upload and (operation or is_multipart):
        request.max_content_length = max_file_bytes + (_MULTIPART_OVERHEAD if is_multipart else 0)
    if is_multipart:
        request.max_form_memory_size = MAX_BODY_BYTES
        files = request.files.getlist("file") if takes_upload else []
        if len(files) > 1:
            raise BadRequest("bad_parameter", f"{len(files)} files were sent.", "Send one in each call.")
        pairs = list(_multipart(request, takes_upload))
        if files and "filename" not in request.args and "filename" not in request.form:
            pairs.append(("filename", files[0].filename))
        return Body(pairs, cast(BinaryIO, files[0].stream) if files else None)
    if operation and operation.takes_upload:
        return Body([], cast(BinaryIO, request.stream))
    has_body = request.content_length or "chunked" in request.headers.get("Transfer-Encoding", "")
    data = request.get_data() if has_body else b""
    is_text = request.mimetype.startswith("text/") and operation is not None and operation.name == "write_memory"
    if is_text and not _is_arguments(data):
        return Body([("content", _text(data, "The body", request.mimetype_params.get("charset", "utf-8")))])
    start = data.lstrip(b"\xef\xbb\xbf \t\r\n")[:1]
    if start in (b"{", b"[") or (start and request.is_json):
        return Body(_json_pairs(data))
    return Body(form_pairs(data.strip(), "The body"))


def take_common(pairs: Pairs, common: dict[str, Any]) -> Pairs:
    """Move the parameters that every call takes into `common`, and give the rest."""
    rest = []
    for typed, value in pairs:
        name = snake_case(typed)
        if name not in _OF_EVERY_CALL:
            rest.append((typed, value))
        elif value is not None and spelled(common.setdefault(name, value)) != spelled(value):
            if name == "token":  # which no error may repeat
                raise disagreement(name, "one value", "another")
            raise disagreement(name, common[name], value)
    return rest
