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

_CORRECTIONS = 2
_SHRUNK = "(Shortened to make room. Read again what you need.)"


class Budget(NamedTuple):
    steps: int
    tokens: int


class Answer(NamedTuple):
    text: str
    unverified: list[str]
    book: str | None  # only if it was confined to one: else it may hold what is private


def _shrunk(result: str) -> str:
    refs = list(dict.fromkeys(re.findall(r"^\[(\d+:\d+)\]", result, re.MULTILINE)))
    return f"{_SHRUNK} Refs: {', '.join(refs[:40]) or 'none'}."


class Conversation:
    def __init__(self, toolbox: Toolbox, budget: Budget) -> None:
        self._toolbox, self._budget = toolbox, budget
        self._settings = toolbox.call.library.settings
        self._history: list[ModelMessage] = []
        self._faults: list[str] = []
        self._corrections = 0
        about = f"The book is {toolbox.book}." if toolbox.book else "Cite as [@book-id/12:3]."
        guard = f"The user has read to chapter {toolbox.to_chapter}: say nothing of what follows." * bool(
            toolbox.to_chapter
        )
        writing = "You cannot write notes." * (not toolbox.may_write)
        self._instructions = "\n".join(
            [INSTRUCTIONS, DATA_RULE, "Cite as “exact words” [@12:3].", about, guard, writing]
        )
        self._agent = Agent(
            model_of(self._settings),
            instructions=self._instructions,
            tools=toolbox.tools(),
            retries=_CORRECTIONS + 1,
            capabilities=[ProcessHistory(self._fitted)],
        )
        self._agent.output_validator(self._checked)

    @property
    def _book(self) -> str | None:
        used = self._toolbox.books_used
        return self._toolbox.book or (min(used) if len(used) == 1 else None)

    def _fitted(self, messages: list[ModelMessage]) -> list[ModelMessage]:
        """The oldest results shrink to their refs, until the rest fits in half of the context."""
        sizes = (
            tokens_in(str(getattr(part, "content", None) or getattr(part, "args", "")))
            for each in messages
            for part in each.parts
        )
        excess = sum(sizes) - self._settings.model_context // 2
        fitted = list(messages)
        for at, message in enumerate(messages[:-1]):
            if excess > 0 and isinstance(message, ModelRequest):
                parts = list(message.parts)
                for place, part in enumerate(parts):
                    if isinstance(part, ToolReturnPart) and not str(part.content).startswith(_SHRUNK):
                        parts[place] = ToolReturnPart(part.tool_name, _shrunk(str(part.content)), part.tool_call_id)
                        excess -= tokens_in(str(part.content))
                        self._toolbox.forget_calls()
                fitted[at] = replace(message, parts=parts)
        return fitted

    def _checked(self, text: str) -> str:
        toolbox = self._toolbox
        text = with_citations(text, None if toolbox.book else self._book)
        self._faults = list(faults_in(toolbox.call, text, self._book, toolbox.to_chapter))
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
        return Answer(text, self._faults, toolbox.book)
