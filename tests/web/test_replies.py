"""The form of a JSON reply."""


def test_replies_are_compact_utf8_and_indented_for_a_browser(api):
    api.add(title="果园")
    assert '"title":"果园"' in api.call("GET", "/api/books").text
    assert '"title": "果园"' in api.call("GET", "/api/books?pretty=true").text
