"""Settings that are refused."""

import pytest

from booksapi.errors import BadRequest
from booksapi.settings import load_settings


@pytest.mark.parametrize(
    ("name", "value"), [("AGENT_TOKEN", "a"), ("PUBLIC_READ", "true"), ("PUBLIC_URL", "https://a.example")]
)
def test_opening_up_needs_the_token(monkeypatch, name, value):
    monkeypatch.setenv(f"BOOKSAPI_{name}", value)
    with pytest.raises(BadRequest, match="needs BOOKSAPI_TOKEN"):
        load_settings()
