import pytest

from booksapi.errors import BadRequest
from booksapi.search.query import parse_query


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("a AND b，c\u3000d", "a b c d"),
        ("孔明 OR 诸葛亮 东风", "孔明|诸葛亮 东风"),
        ("(a | b) c", "a|b c"),
        ("-x a NOT y", "a -x -y"),
        ("“paint stain” 「东风」", '"paint stain" "东风"'),
        ('"--force" "@property" "a|b"', '"--force" "@property" "a|b"'),
        ("1,000 ORANGE well-known f(x) me@home", "1,000 ORANGE well-known f(x) me@home"),
    ],
)
def test_a_query_reads_as_meant(typed, meant):
    assert str(parse_query(typed)) == meant


@pytest.mark.parametrize(
    ("typed", "code"),
    [
        *((text, "bad_query") for text in ["", "-a", '"open', "*", "*ing", "a|", "|a", '""', "(a b|c)", "\0"]),
        ("长" * 2001, "query_too_long"),
        (" ".join(f"w{n}" for n in range(33)), "too_many_terms"),
        ("@nobody", "note_not_found"),
    ],
)
def test_a_malformed_query_is_refused_by_name(typed, code):
    with pytest.raises(BadRequest) as refusal:
        parse_query(typed)
    assert refusal.value.code == code
