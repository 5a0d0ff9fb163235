"""The model's part in tidying notes. It only chooses among numbered things, and writes no word of any note."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

from pydantic import BaseModel
from pydantic_ai import Agent, PromptedOutput

from booksapi.agent.endpoint import FAILURES_OF_ONE_TEXT, UserModel, as_data
from booksapi.api.dispatch import Caller
from booksapi.api.registry import operations
from booksapi.api.render.tools import run_tool, tokens_in
from booksapi.errors import BadRequest, BooksApiError, NotFound, Unavailable
from booksapi.library.library import OpenLibrary
from booksapi.library.notes import Citation, Side
from booksapi.library.notes.tidying import Chore, CitedClaim, Comparison, Filing, Tidying
from booksapi.text.normal_form import one_line

Reply = TypeVar("Reply", bound=BaseModel)

_FILING = (
    "Which of the numbered notes is the journal entry about? Choose only a note whose subject the entry says "
    'something of. Often none fits. Reply only with JSON, such as {"notes": [2]} or {"notes": []}.'
)
_JUDGING = (
    "Do the passages bear the claim out? Say false only if they say otherwise, or say nothing of it. A fair "
    'inference is borne out. Reply only with JSON, such as {"reason": "One sentence.", "borne_out": true}.'
)
_COMPARING = (
    "Which two of the numbered claims cannot both be true? Different details, a change over time, and a guess that "
    "is called one are no contradictions. Usually there are none. "
    'Reply only with JSON, such as {"pairs": [[1, 4]]} or {"pairs": []}.'
)
_PARTS_OF_A_CONTEXT = 4  # a list of claims, or a claim's passages, get one each
_LONGEST_CLAIM_SENT, _LONGEST_REASON = 600, 300


class _Subjects(BaseModel):
    notes: list[int]


class _Verdict(BaseModel):
    reason: str
    borne_out: bool


class _Contradictions(BaseModel):
    pairs: list[tuple[int, int]]


class TidyFinding(NamedTuple):
    action: str  # filed, unsupported, conflict, skipped or failed
    note: str  # as book-id/path
    detail: str


def _numbered(lines: Sequence[str]) -> str:
    return "\n".join(f"{number}. {line}" for number, line in enumerate(lines, 1))


def _as_line(side: Side) -> str:
    return f"({side.note.title}) {side.text[:_LONGEST_CLAIM_SENT]}"


def _in_batches(sides: Sequence[Side], most_tokens: int) -> list[list[Side]]:
    batches: list[list[Side]] = [[]]
    tokens = 0
    for side in sides:
        tokens += tokens_in(_as_line(side))
        if tokens > most_tokens and batches[-1]:
            batches.append([])
            tokens = tokens_in(_as_line(side))
        batches[-1].append(side)
    return batches


def _note_of(chore: Chore) -> str:
    if isinstance(chore, Filing):
        return str(chore.jotting.note.address)
    return str((chore.side if isinstance(chore, CitedClaim) else chore.own[0]).note.address)


class Tidier:
    """Does the chores of some books' notes, until they or the calls of the model run out."""

    def __init__(self, library: OpenLibrary, most_calls: int, is_dry_run: bool) -> None:
        self._library = library
        self._model = UserModel(library.settings)
        self._most_calls = self._calls_left = most_calls
        self._is_dry_run = is_dry_run
        self._most_tokens = library.settings.model_context // _PARTS_OF_A_CONTEXT
        self.has_more = False

    def _ask(self, data: str, task: str, reply: type[Reply]) -> Reply:
        self._calls_left -= 1
        # The task shows the form by an example, since a small model that is given a schema repeats the schema.
        output = PromptedOutput(reply, template=False)
        return self._model.run(Agent(output_type=output), f"{as_data(data)}\n\n{task}").output

    def _file(self, tidying: Tidying, filing: Filing) -> Iterator[TidyFinding]:
        jotting = filing.jotting
        notes = [f"{' / '.join(note.names.values())}: {note.summary}" for note in filing.subjects]
        entry = f"Entry ({jotting.heading or jotting.date}): {jotting.text[: self._most_tokens]}"
        numbers = self._ask(f"{_numbered(notes)}\n\n{entry}", _FILING, _Subjects).notes
        chosen = [note for number, note in enumerate(filing.subjects, 1) if number in numbers]
        tidying.file(filing, chosen)
        yield from (TidyFinding("filed", str(note.address), f"{jotting.date}: {jotting.text}") for note in chosen)

    def _passage(self, citation: Citation, most_tokens: int) -> str:
        """Read what is cited, with a paragraph on either side, since a claim often leans on those."""
        arguments: dict[str, object] = {"book": citation.book, "ref": str(citation.ref)}
        if citation.offset is None:
            arguments |= {"before": 1, "after": citation.last_paragraph - citation.ref.paragraph + 1}
        else:
            arguments["ref"] = citation.place_as_text()
        return run_tool(Caller(self._library), operations()["read_context"], arguments, most_tokens)[1]

    def _judge(self, tidying: Tidying, cited: CitedClaim) -> Iterator[TidyFinding]:
        try:
            passages = [self._passage(each, self._most_tokens // len(cited.citations)) for each in cited.citations]
        except (BadRequest, NotFound):  # a ref that does not exist, which check_memory reports
            return
        verdict = self._ask("\n".join([*passages, f"\nClaim: {_as_line(cited.side)}"]), _JUDGING, _Verdict)
        tidying.judge(cited, verdict.borne_out)
        if not verdict.borne_out:
            reason = one_line(verdict.reason)[:_LONGEST_REASON]
            yield TidyFinding("unsupported", _note_of(cited), f"{cited.side.text} ({reason})")

    def _lists_to_compare(self, comparison: Comparison) -> list[list[Side]]:
        """Put each batch of a note's claims with the closest of the related, and with each of its later batches."""
        own = _in_batches(comparison.own, self._most_tokens)
        related = _in_batches(comparison.related, self._most_tokens)[0]
        return [[*batch, *against] for at, batch in enumerate(own) for against in [related, *own[at + 1 :]]]

    def _compare(self, tidying: Tidying, comparison: Comparison) -> Iterator[TidyFinding]:
        pairs = []
        for claims in self._lists_to_compare(comparison):
            reply = self._ask(_numbered(list(map(_as_line, claims))), _COMPARING, _Contradictions)
            sides = dict(enumerate(claims, 1))
            pairs += [(sides[a], sides[b]) for a, b in reply.pairs if a in sides and b in sides]
        for one, other in tidying.mark(comparison, pairs):
            yield TidyFinding("conflict", str(one.note.address), f"{one.text} ↔ {other.note.path}: {other.text}")

    def _do(self, tidying: Tidying, chore: Chore) -> Iterator[TidyFinding]:
        if isinstance(chore, Filing):
            return self._file(tidying, chore)
        return self._judge(tidying, chore) if isinstance(chore, CitedClaim) else self._compare(tidying, chore)

    def run(self, book: str) -> Iterator[TidyFinding]:
        """Yield what is done. A chore that fails is left for the next run, and a failure of the endpoint ends this."""
        tidying = Tidying(self._library, book, self._is_dry_run)
        for note in tidying.passed_over():
            yield TidyFinding("skipped", str(note.address), "It is not sound UTF-8. Save it as that to have it tidied.")
        for chore in tidying.chores():
            calls = len(self._lists_to_compare(chore)) if isinstance(chore, Comparison) else 1
            if calls > self._most_calls:
                detail = f"Comparing its claims takes {calls:,} calls. Raise --max-steps, or split the note."
                yield TidyFinding("skipped", _note_of(chore), detail)
                continue
            if calls > self._calls_left:
                self.has_more = True
                return
            calls_left = self._calls_left
            try:
                yield from self._do(tidying, chore)
            except BooksApiError as error:
                if isinstance(error, Unavailable) and error.code not in FAILURES_OF_ONE_TEXT:
                    raise
                self._calls_left = calls_left  # or chores that always fail would keep every run from the rest
                yield TidyFinding("failed", _note_of(chore), error.detail)
