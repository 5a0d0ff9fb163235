"""A change of several notes is made whole or not at all, wherever the disk fails or the process dies."""

import errno
import os
import shutil
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from unittest.mock import patch

import pytest

from booksapi.errors import Conflict, Unavailable
from booksapi.library.notes.changes import Edit
from booksapi.notes.graph import Graph
from booksapi.notes.moves import move_note
from booksapi.notes.transaction import note_transaction
from booksapi.notes.vault import Vault

DISK_CALLS = ("fsync", "link", "mkdir", "rename", "replace", "rmdir", "unlink")
BEFORE = {
    "record.json": "old",
    "memory/tale/people/Quill.md": "See [the mill](../Mill.md).",
    "memory/tale/Mill.md": "[[Quill]] works here.",
    "memory/tale/Draft.md": "To go.",
    "memory/_personal/Diary.md": "Met [[tale/people/Quill]].",
}
AFTER = {
    "record.json": "new",
    "memory/tale/cast/main/Finch.md": "See [the mill](../../Mill.md).\nEdited.",
    "memory/tale/Mill.md": "[[Finch]] works here.",
    "memory/_personal/Diary.md": "Met [[cast/main/Finch]].",
}


class Killed(BaseException):
    """Stands for the end of the process: no handler in the product catches it."""


def change_much(root):
    """Edit a note, move it, mend links in two books, delete a note, and change a file that is no note."""
    vault = Vault(root / "memory")
    with note_transaction(vault) as transaction:
        transaction.plan.put(root / "record.json", b"old", b"new")
        note = transaction.write("tale", "people/Quill.md", "Edited.", "append").note
        move_note(transaction, Graph(vault, vault.books()), note, "cast/main/Finch.md", lambda _: True)
        transaction.delete("tale", "Draft.md")


def everything_in(root):
    """Map every file to its bytes, and every folder to None."""
    return {str(path.relative_to(root)): path.read_bytes() if path.is_file() else None for path in root.rglob("*")}


def assert_is_changed(root):
    files = {name: data for name, data in everything_in(root).items() if data and ".history" not in name}
    assert {name: data.decode() for name, data in files.items()} == AFTER
    notebook = Vault(root / "memory").notebook("tale")
    changes = list(notebook.changes("cast/main/Finch.md"))
    assert [change.action for change in changes] == ["mend_links", "move", "append", "create"]
    assert notebook.old("cast/main/Finch.md", changes[-1].revision).content == BEFORE["memory/tale/people/Quill.md"]


def failing_at(failing_call, error):
    """Make the nth call that changes the disk raise the error. Returns the patches, and the list of calls."""
    patches, calls = ExitStack(), []

    def counted(name, function):
        def call(*arguments, **options):
            calls.append(name)
            if len(calls) == failing_call:
                raise error
            return function(*arguments, **options)

        return call

    for name in DISK_CALLS:
        patches.enter_context(patch.object(os, name, counted(name, getattr(os, name))))
    return patches, calls


@pytest.fixture
def fresh_root(tmp_path, monkeypatch):
    """Give a function that makes another copy of a small library."""
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)  # hundreds of changes follow, and no power cut
    original = tmp_path / "original"
    with note_transaction(Vault(make_vault_folder(original))) as transaction:
        for name, text in BEFORE.items():
            if name.startswith("memory/"):
                transaction.write(*name.split("/", 2)[1:], text)
    (original / "record.json").write_text(BEFORE["record.json"])
    numbers = count()
    return lambda: Path(shutil.copytree(original, tmp_path / str(next(numbers))))


def make_vault_folder(root):
    (root / "memory").mkdir(parents=True)
    return root / "memory"


def test_a_disk_that_fails_at_any_step_gives_a_refusal_and_no_change_or_else_the_whole_change(fresh_root):
    before, refusals = everything_in(fresh_root()), 0
    for failing_call in count(1):
        root = fresh_root()
        patches, calls = failing_at(failing_call, OSError(errno.ENOSPC, "No space left on device"))
        try:
            with patches:
                change_much(root)
        except Unavailable as refusal:
            refusals += 1
            assert refusal.code == "file_error" and everything_in(root) == before, calls
        else:
            Vault(root / "memory").journal.recover()
            assert_is_changed(root)
        if len(calls) < failing_call:
            break
    assert refusals > 20


def test_a_process_that_dies_at_any_step_leaves_a_change_that_the_next_one_finishes_or_never_sees(fresh_root):
    before, outcomes = everything_in(fresh_root()), []
    for failing_call in count(1):
        root = fresh_root()
        try:
            with failing_at(failing_call, Killed())[0]:
                change_much(root)
            break
        except Killed:
            Vault(root / "memory").journal.recover()
        outcomes.append(everything_in(root) != before)
        if outcomes[-1]:
            assert_is_changed(root)
    assert outcomes == sorted(outcomes) and set(outcomes) == {False, True}


def test_a_note_saved_by_hand_in_the_middle_of_a_change_is_kept_and_the_change_refused(fresh_root):
    root = fresh_root()
    expected = everything_in(root) | {"memory/tale/Mill.md": b"By hand."}
    with pytest.raises(Conflict, match=r"Mill\.md"), note_transaction(Vault(root / "memory")) as transaction:
        transaction.write("tale", "Draft.md", "Changed.")
        transaction.write("tale", "Mill.md", "Changed.")
        (root / "memory/tale/Mill.md").write_text("By hand.")
    assert everything_in(root) == expected


def test_the_next_call_finishes_a_move_that_a_killed_process_began(notes):
    notes.write("Quill.md", "A man.")
    notes.write("Mill.md", "[[Quill]]")
    library = notes.api.library
    with pytest.raises(Killed), patch.object(os, "link", side_effect=Killed), library.view() as view:
        view.editor.edit(notes.book, "Quill.md", Edit(new_path="Finch.md"))
    assert (notes.folder / "Finch.md").exists() and (notes.folder / "Mill.md").read_text() == "[[Quill]]"
    assert notes.text("Mill.md") == "[[Finch]]" and not list(library.folder.rglob(".[ju]*"))
