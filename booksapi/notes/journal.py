"""Changing several files so that all of them change or none does, on a full disk and across a crash.

The plan goes into a journal, and each new file is written aside, under a hidden name in its folder. Only then are
files renamed into place, and each one that is replaced is kept aside until the end. The journal's name says what is
left to do, so passing from one stage to the next is a rename, which needs no space:

    tidy    nothing but to delete what lies aside
    apply   every step; a step that was already taken is skipped
    undo    every step, backwards, since one of them failed
"""

import json
import logging
import os
import secrets
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, Field

from booksapi.errors import Conflict, Unavailable
from booksapi.files import UNFINISHED_PREFIX, flush_folder, make_folder, write_new
from booksapi.notes.journal_steps import (
    FileExtension,
    FileRemoval,
    FileRenaming,
    FileReplacement,
    JournalStep,
    StepFiles,
    hash_of,
)

_log = logging.getLogger("booksapi")


class _JournalContent(BaseModel):
    """Paths are relative to the root, so that a folder which was moved after a crash is still mended."""

    token: str = Field(default_factory=lambda: secrets.token_hex(8))  # in the names of the files that lie aside
    steps: list[JournalStep] = []
    folders_to_prune: set[str] = set()  # each is removed at the end if it is empty


class FilePlan:
    """A list of changes to files under one root, which `Journal.commit` makes in order. Nothing is written before."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self.content = _JournalContent()
        self.new_files: dict[int, tuple[bytes, float | None]] = {}  # bytes and date, by the number of the step

    def _relative(self, file: Path) -> str:
        return str(file.relative_to(self._root))

    def _add(self, step: JournalStep) -> None:
        self.content.steps.append(step)
        for folder in Path(step.path).parents:
            if (self._root / folder).is_dir():
                break
            self.prune(self._root / folder)  # it is made for this step, and must go if the step is undone

    def put(self, file: Path, old: bytes | None, new: bytes, modified: float | None = None) -> None:
        """Give a file new bytes, and perhaps a date. `old` is what it holds now, or None if it does not exist."""
        self.new_files[len(self.content.steps)] = new, modified
        self._add(FileReplacement(path=self._relative(file), old_hash=hash_of(old), new_hash=hash_of(new)))

    def remove(self, file: Path, old: bytes) -> None:
        self._add(FileRemoval(path=self._relative(file), old_hash=hash_of(old)))

    def rename(self, file: Path, new_place: Path) -> None:
        self._add(FileRenaming(path=self._relative(new_place), old_path=self._relative(file)))

    def extend(self, file: Path, text: str) -> None:
        """Add text to the end of a file, which no other step of the plan may change."""
        size = file.stat().st_size if file.exists() else 0
        self._add(FileExtension(path=self._relative(file), old_size=size, text=text))

    def prune(self, folder: Path) -> None:
        """Remove a folder at the end, if it is empty then."""
        self.content.folders_to_prune.add(self._relative(folder))


class Journal:
    """Carries out plans, one at a time: whoever calls `commit` or `recover` holds the lock on notes."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._to_tidy = root / ".journal-tidy"
        self._to_apply = root / ".journal-apply"
        self._to_undo = root / ".journal-undo"

    def plan(self) -> FilePlan:
        return FilePlan(self._root)

    def _steps(self, content: _JournalContent) -> Iterator[tuple[JournalStep, StepFiles]]:
        for number, step in enumerate(content.steps):
            target = self._root / step.path
            aside = f"{UNFINISHED_PREFIX}{content.token}-{number}"
            new, old = target.with_name(f"{aside}-new"), target.with_name(f"{aside}-old")
            yield step, StepFiles(self._root, target, new, old)

    def _flush_folders(self, content: _JournalContent) -> None:
        """Flush each folder whose list of names the plan changes."""
        paths = set()
        for step in content.steps:
            if isinstance(step, FileRenaming):
                paths.add(step.old_path)
            if not isinstance(step, FileExtension) or step.old_size == 0:
                paths.add(step.path)
        for folder in {(self._root / path).parent for path in paths}:
            with suppress(FileNotFoundError):  # removed by hand since a crash
                flush_folder(folder)

    def _write_aside(self, plan: FilePlan) -> None:
        # pydantic's own JSON cannot hold a path whose bytes are not UTF-8.
        write_new(self._to_tidy, json.dumps(plan.content.model_dump(), default=list).encode())
        for number, (_, files) in enumerate(self._steps(plan.content)):
            make_folder(files.target.parent)
            if number in plan.new_files:
                write_new(files.new, *plan.new_files[number])
        self._flush_folders(plan.content)

    def _apply(self, content: _JournalContent) -> None:
        flush_folder(self._root)  # the journal's name must be on disk before any step is
        for step, files in self._steps(content):
            step.apply(files)
        self._flush_folders(content)

    def _undo(self, content: _JournalContent) -> None:
        if self._to_apply.exists():
            self._to_apply.replace(self._to_undo)
        flush_folder(self._root)
        for step, files in reversed(list(self._steps(content))):
            step.undo(files)
        self._flush_folders(content)

    def _tidy(self, content: _JournalContent) -> None:
        """Delete what lies aside, and the journal. The outcome is settled, so a failure is left to the next writer."""
        with suppress(OSError):
            for journal in (self._to_apply, self._to_undo):
                if journal.exists():
                    journal.replace(self._to_tidy)
            for _, files in self._steps(content):
                for aside in (files.new, files.old):
                    if os.path.lexists(aside):
                        aside.unlink()
            for folder in sorted(content.folders_to_prune, reverse=True):  # each before its parent
                with suppress(OSError):
                    (self._root / folder).rmdir()
            self._to_tidy.unlink()

    def commit(self, plan: FilePlan) -> None:
        """Make every change in the plan, and put it on disk; or raise an error, having changed nothing."""
        content = plan.content
        if not content.steps:
            return
        try:
            self._write_aside(plan)
            self._to_tidy.replace(self._to_apply)
        except Exception:
            self._tidy(content)
            raise
        try:
            self._apply(content)
        except Exception:
            self._take_back(content)
            raise
        self._tidy(content)

    def _take_back(self, content: _JournalContent) -> None:
        """Undo a plan that failed. If the disk refuses that too, the caller must not be told that nothing changed."""
        try:
            self._undo(content)
        except OSError as error:
            raise Unavailable(
                "change_unfinished",
                f"The disk failed in the middle of a change, which could not be taken back: {error.strerror}.",
                "Mend the disk. The change is then finished or undone, so read the note before you send it again.",
            ) from error
        self._tidy(content)

    def is_unfinished(self) -> bool:
        """Tell whether a plan is being carried out, or was left by a process that died. Every call asks this."""
        return any(os.access(journal, os.F_OK) for journal in (self._to_tidy, self._to_apply, self._to_undo))

    def recover(self) -> None:
        """Finish the plan that a dead process left, or undo it if it cannot be finished."""
        for journal in (self._to_tidy, self._to_apply, self._to_undo):
            try:
                content = _JournalContent.model_validate(json.loads(journal.read_bytes()))
            except FileNotFoundError:
                continue
            except ValueError:  # its writer died while writing it, which comes before everything else
                journal.unlink()
                continue
            if journal == self._to_apply:
                self._finish(content)
            elif journal == self._to_undo:
                self._take_back(content)
            else:
                self._tidy(content)

    def _finish(self, content: _JournalContent) -> None:
        try:
            self._apply(content)
        except (OSError, Conflict) as error:
            _log.warning("A change of notes that was interrupted cannot be finished, and is undone: %s", error)
            self._take_back(content)
        else:
            self._tidy(content)
