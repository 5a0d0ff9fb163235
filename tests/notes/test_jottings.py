"""Journal notes and their entries."""

import pytest

from booksapi.notes.jottings import is_journal, jottings_in
from booksapi.notes.note import Note


@pytest.mark.parametrize(
    ("path", "text", "entries"),
    [
        ("2026-3-4 Wed.md", "One\ntwo.\nThree.", [("2026-03-04", "One two. Three.")]),
        (
            "日記/三月.md",
            "无日期。\n## 2026年3月14日\n下霜了。\n### 梨\n熟了",
            [("2026-03-14", "下霜了。"), ("2026-03-14", "熟了")],
        ),
        (
            "a.md",
            "---\ntype: journal\ndate: 2026-03-14\n---\n1. One\r\n2. Two",
            [("2026-03-14", "One"), ("2026-03-14", "Two")],
        ),
        ("2026-03-14.md", "One.\nTwo.", [("2026-03-14", "One."), ("2026-03-14", "Two.")]),
        ("Daily Notes/2026/03/14.md", "```\n# 2019-01-01\n```\n- [ ] One. ^a1", [("2026-03-14", "[ ] One.")]),
        ("2026-03-14.md", "> 下霜\n> 了。\n> 冷。", [("2026-03-14", "下霜了。冷。")]),
        ("2026-03-14.md", "One\n^a1\n\n> Two.\n\n^a2", [("2026-03-14", "One"), ("2026-03-14", "Two.")]),
        ("frost.md", "## 2026-03-14\nIt came.", []),
    ],
)
def test_a_journal_is_known_by_its_name_or_type_and_each_entry_has_its_date(path, text, entries):
    note = Note("a", path, text, "", 0)
    assert [(each.date, each.text) for each in jottings_in(note) if is_journal(note)] == entries
