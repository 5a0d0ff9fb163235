"""What a change costs follows the size of the change, and every revision can still be read."""

import json
import os
import random

import pytest

from booksapi.errors import NotFound
from booksapi.library.notes import citation_check
from booksapi.notes import patches
from booksapi.notes.note import revision_of
from booksapi.notes.transaction import note_transaction
from booksapi.notes.vault import Vault
from tests.support.epubs import write


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)  # many changes follow, and no power cut
    (tmp_path / "memory").mkdir()
    return tmp_path / "memory"


def append(vault, text):
    with note_transaction(vault) as transaction:
        return transaction.write("tale", "log.md", text, "append").note


def test_history_grows_with_what_is_appended_and_gives_back_every_revision(folder, monkeypatch):
    monkeypatch.setattr(patches, "_STRIDE", 8)  # so that a hundred revisions use every distance between patches
    vault, rng = Vault(folder), random.Random(1)
    versions = [append(vault, rng.randbytes(100_000).hex())]
    size_at_first = vault.notebook("tale").history.patches.path.stat().st_size
    versions += [append(vault, rng.randbytes(100).hex()) for _ in range(100)]
    history_size = sum(path.stat().st_size for path in (folder / ".history").rglob("*") if path.is_file())
    assert history_size - size_at_first < 100 * 1000
    notebook = Vault(folder).notebook("tale")
    assert all(notebook.old("log.md", note.revision).content == note.content for note in versions)


def test_a_history_of_whole_files_is_read_and_added_to(folder):
    lines = []
    for data in (b"One.", b"Two."):
        revision = revision_of(data)
        write(folder / ".history/tale" / revision[:2] / revision, data)
        lines.append({"path": "log.md", "revision": revision, "action": "replace", "time": "2026-01-01T00:00:00Z"})
    write(folder / ".history/tale/changes.jsonl", "".join(f"\n{json.dumps(line)}" for line in lines))
    write(folder / "tale/log.md", "Two.")
    append(Vault(folder), "Three.")
    notebook = Vault(folder).notebook("tale")
    texts = [notebook.old("log.md", change.revision).content for change in notebook.changes("log.md")]
    assert texts == ["Two.\nThree.", "Two.", "One."]


def test_a_damaged_revision_is_refused_and_spoils_no_later_change(folder):
    vault = Vault(folder)
    first, second, third = (append(vault, f"Line {number} of the log.") for number in range(3))
    file = vault.notebook("tale").history.patches.path
    file.write_bytes(file.read_bytes().replace(f"\n{second.revision} ".encode(), f"\n{second.revision} x".encode()))
    vault = Vault(folder)
    fourth, notebook = append(vault, "The last."), vault.notebook("tale")
    with pytest.raises(NotFound, match="damaged"):
        notebook.old("log.md", second.revision)
    assert all(notebook.old("log.md", note.revision).content == note.content for note in (first, third, fourth))


def test_a_change_checks_only_the_citations_that_it_adds_or_alters(notes, monkeypatch):
    checked, citations_in = [], citation_check.citations_in

    def counted(text):
        for cited in citations_in(text):
            checked.append(cited.quote)
            yield cited

    write(notes.folder / "a.md", "“Nobody picked them” [@1:1]\n" + "“Ida counted” [@1:1]\n" * 50 + "“frost” [@1:2]\n")
    monkeypatch.setattr(citation_check, "citations_in", counted)
    assert notes.write("a.md", "“pear trees” [@1:1] `[@9:9]`", mode="append")["warnings"] == []
    assert notes.write("a.md", "No citation.", mode="append")["warnings"] == []
    (moved,) = notes.edit("a.md", old_text="[@1:2]", new_text="[@2:1]")["warnings"]
    (reworded,) = notes.edit("a.md", old_text="pear trees", new_text="plum trees")["warnings"]
    assert "[@1:2]" in moved and "plum trees" in reworded and checked == ["pear trees", "frost", "plum trees"]
    assert notes.api.get(f"{notes.url}-check")["total"] == 3


def test_a_write_that_is_sent_again_gets_its_warnings_again(shared_notes):
    first, second = (shared_notes.write("a.md", "“Nobody picked them” [@1:1]")["warnings"] for _ in range(2))
    assert first == second != []
