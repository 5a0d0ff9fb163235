"""The loop: a model calls tools until it has an answer that checks, or fails in a way that has a name."""

import re
from dataclasses import replace
from typing import NamedTuple

from pydantic_ai import Agent, ModelRetry, UsageLimits
from pydantic_ai.capabilities import ProcessHistory
from pydantic_ai.messages import ModelMessage, ModelRequest, ToolReturnPart

from booksapi.agent.answer_check import faults_in, with_citations
from booksapi.agent.endpoint import DATA_RULE, as_data, model_failures, model_of, whole_text
from booksapi.agent.toolbox import Toolbox
from booksapi.api.prompts import INSTRUCTIONS
from booksapi.api.registry import operations
from booksapi.api.render.tools import tokens_in
from booksapi.model import PERSONAL

_CORRECTIONS = 2
_MOST_REFS_KEPT = 40
_SHRUNK = "(Shortened to make room. Read again what you need.)"


class Budget(NamedTuple):
    steps: int
    tokens: int


class Answer(NamedTuple):
    text: str
    unverified: list[str]  # what is wrong with its quotes and refs


def _instructions(toolbox: Toolbox) -> str:
    lines = [INSTRUCTIONS, DATA_RULE, "Cite as “exact words” [@12:3]."]
    lines.append(f"The book is {toolbox.book}." if toolbox.book else "Cite as [@book-id/12:3].")
    if toolbox.to_chapter:
        lines.append(f"The user has read to chapter {toolbox.to_chapter}: say nothing of what follows.")
    if not toolbox.may_write:
        lines.append("You cannot write notes.")
    return "\n".join(lines)


def _shrunk(result: ToolReturnPart) -> ToolReturnPart:
    """Keep of a result only the refs that it showed."""
    refs = list(dict.fromkeys(re.findall(r"^\[(\d+:\d+)\]", str(result.content), re.MULTILINE)))
    text = f"{_SHRUNK} Refs: {', '.join(refs[:_MOST_REFS_KEPT]) or 'none'}."
    return ToolReturnPart(result.tool_name, text, result.tool_call_id, metadata={"is_shrunk": True})


def _tokens_in_part(part: object) -> int:
    return tokens_in(str(getattr(part, "content", None) or getattr(part, "args", "")))


class Dialogue:
    """A question to the model and its follow-ups, each answered with the tools and then checked."""

    def __init__(self, toolbox: Toolbox, budget: Budget) -> None:
        self._toolbox = toolbox
        self._budget = budget
        self._settings = toolbox.settings
        self._history: list[ModelMessage] = []
        self._faults: list[str] = []
        self._corrections = 0
        self._agent = Agent(
            model_of(self._settings),
            instructions=_instructions(toolbox),
            tools=toolbox.tools(),
            retries=_CORRECTIONS + 1,
            capabilities=[ProcessHistory(self._fitted)],
        )
        self._agent.output_validator(self._checked)

    @property
    def _book(self) -> str | None:
        """The book that bare refs are of: the one asked about, or the only one that the model has read."""
        used = self._toolbox.books_used
        return self._toolbox.book or (min(used) if len(used) == 1 else None)

    def _fitted(self, messages: list[ModelMessage]) -> list[ModelMessage]:
        """Shrink the oldest results to their refs, until the rest fits in half of the context."""
        tokens = sum(_tokens_in_part(part) for message in messages for part in message.parts)
        excess = tokens - self._settings.model_context // 2
        fitted = list(messages)
        for at, message in enumerate(messages[:-1]):
            if excess > 0 and isinstance(message, ModelRequest):
                parts = list(message.parts)
                for place, part in enumerate(parts):
                    if isinstance(part, ToolReturnPart) and not part.metadata:
                        parts[place] = _shrunk(part)
                        excess -= _tokens_in_part(part)
                        self._toolbox.forget_calls()
                fitted[at] = replace(message, parts=parts)
        return fitted

    def _checked(self, text: str) -> str:
        """Send an answer back to the model if its quotes or refs are wrong, up to a few times."""
        toolbox = self._toolbox
        text = with_citations(text, None if toolbox.book else self._book)
        with toolbox.caller.view() as view:
            self._faults = list(faults_in(view, text, self._book))
        if self._faults and self._corrections < _CORRECTIONS:
            self._corrections += 1
            toolbox.show(f"The answer's quotes or refs do not check ({len(self._faults)}), so it goes back.")
            raise ModelRetry("Correct these, and answer again:\n" + as_data("\n".join(self._faults)))
        return text

    def ask(self, question: str) -> Answer:
        toolbox, self._corrections = self._toolbox, 0
        toolbox.forget_calls()
        if toolbox.book and toolbox.to_chapter is None and not self._history:
            toolbox.show("get_book")
            question += f"\n\nget_book gives:\n{toolbox.run(operations()['get_book'], {})}"
        limits = UsageLimits(request_limit=self._budget.steps, total_tokens_limit=self._budget.tokens)
        with model_failures(self._settings):
            result = self._agent.run_sync(question, message_history=self._history, usage_limits=limits)
        text = whole_text(result)
        self._history = result.all_messages()
        return Answer(text, self._faults)

    def save(self, question: str, answer: Answer) -> str:
        """Keep an answer as a note, and return where. One on the whole library may hold what is private."""
        paragraphs = [answer.text, *(f"Unverified: {fault}" for fault in answer.unverified)]
        with self._toolbox.caller.view() as view:
            note = view.editor.keep_answer(self._toolbox.book or PERSONAL, question, paragraphs)
        return f"{note.book}/{note.path}"
