"""A later export merged into an archive. Text is only ever added at an end, so every ref keeps its meaning."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator

from booksapi.model import Chapter, Conversation, Message

_DROPPED_TITLE = "(dropped)"


def _messages_with_text(chapter: Chapter) -> Iterator[tuple[Message, tuple[str, ...]]]:
    start = 0
    for message in chapter.messages:
        yield message, chapter.paragraphs[start : start + message.paragraphs]
        start += message.paragraphs


def _continuation(known: tuple[str, ...], now: tuple[str, ...]) -> tuple[str, ...]:
    """Give the paragraphs that a message has gained since it was exported half written."""
    last = len(known) - 1
    if len(now) <= last or now[:last] != known[:last] or not now[last].startswith(known[last]):
        return ()
    rest_of_last = now[last].removeprefix(known[last]).strip()
    later = now[last + 1 :]
    return (rest_of_last, *later) if rest_of_last else later


def _last_time(chapter: Chapter) -> str:
    return max((message.time for message in chapter.messages), default="")


def _merged(old: Chapter, new: Chapter, conversation_id: str) -> Chapter:
    """Add to a stored conversation whatever another export of it has that it lacks."""
    known = {message.id: text for message, text in _messages_with_text(old)}
    # A message that was continued once is stored in two parts, and is not continued again.
    parts = Counter(message.id for message in old.messages)
    messages, paragraphs = list(old.messages), list(old.paragraphs)
    for message, text in _messages_with_text(new):
        if parts[message.id] > 1:
            continue
        added = _continuation(known[message.id], text) if message.id in known else text
        if added:
            messages.append(Message(message.id, message.speaker, message.time, len(added)))
            paragraphs += added
    # Only an export that is plainly later may rename it: an older one would take the name back.
    title = new.title if _last_time(new) > _last_time(old) else old.title
    return Chapter(title, 0, tuple(paragraphs), Conversation(conversation_id, tuple(messages)))


def merge(archive: Iterable[Chapter], export: Iterable[Chapter]) -> list[Chapter]:
    """Give the archive's conversations in their order, brought up to date, and then those that are new."""
    chapters: dict[str, Chapter] = {}
    for chapter in (*archive, *export):
        conversation_id = chapter.conversation.id if chapter.conversation else ""
        earlier = chapters.get(conversation_id)
        chapters[conversation_id] = _merged(earlier, chapter, conversation_id) if earlier else chapter
    return list(chapters.values())


def without(chapters: Iterable[Chapter], dropped: Container[str]) -> list[Chapter]:
    """Empty the conversations that have these ids. Each keeps its place, so that the others keep their numbers."""
    return [
        Chapter(_DROPPED_TITLE, 0, (), Conversation(chapter.conversation.id, ()))
        if chapter.conversation and chapter.conversation.id in dropped
        else chapter
        for chapter in chapters
    ]
