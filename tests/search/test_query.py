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
    ("typed", "meant"),
    [
        *((f"deadlock{marks}", "deadlock") for marks in [*"?.!:;？。！：；…—)）”’'\"", "?!", "...", "?”", ".)"]),
        *((typed, "deadlock") for typed in ["(deadlock)", "[deadlock].", "(deadlock", "'deadlock'", "‘deadlock?’"]),
        ("《红楼梦》？", "红楼梦"),
        ("¿Dónde?", "Dónde"),
        ("子曰：学而时习之。不亦说乎？", "子曰 学而时习之 不亦说乎"),
        ("why (the lock) -wait. a?|b!", "why the lock a|b -wait"),
        ("C++? C#. .NET! psycopg.connect; 1.5. U.S.A.? laud*?", "C++ C# .NET psycopg.connect 1.5 U.S.A. laud*"),
        ("(f(x)). print()? a[0]:", "f(x) print() a[0]"),
        ('("paint stain")? (a|b).', '"paint stain" a|b'),
        ("OR? (-5)", '"OR" "-5"'),
        *((typed, typed) for typed in ["?!", "...", "()", "a ?", "e.g.", "12：30", ":hover", '"deadlock?"', '"(a)."']),
    ],
)
def test_a_sentence_s_marks_are_no_part_of_an_unquoted_term(typed, meant):
    query = parse_query(typed)
    assert str(query) == meant
    assert parse_query(meant) == query


def test_a_note_s_name_loses_a_mark_only_if_no_note_has_it():
    notes = {"Quill": ["Quill", "Ambrose"], "Who?": ["Who?", "Stranger"], "Who": ["Who"]}
    query = parse_query("@Quill? @Who?", names_of=lambda name: notes.get(name, []))
    assert str(query) == 'Quill|Ambrose "Who?"|Stranger'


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
