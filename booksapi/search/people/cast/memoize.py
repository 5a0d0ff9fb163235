"""Keeping a method's answers for as long as its object lives."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar

Holder = TypeVar("Holder")
Answer = TypeVar("Answer")


def once_per_name(method: Callable[[Holder, str], Answer]) -> Callable[[Holder, str], Answer]:
    """Keep the answers in the object. `functools.cache` would keep the object, and so a book's text, for ever."""
    attribute = f"_answers_of_{method.__name__}"

    @wraps(method)
    def answer(holder: Holder, name: str) -> Answer:
        answers: dict[str, Answer] = vars(holder).setdefault(attribute, {})
        if name not in answers:
            answers[name] = method(holder, name)
        return answers[name]

    return answer
