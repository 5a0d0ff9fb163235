"""Each vendor's conversation read into the thread that the person saw. None of them publishes its format."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from booksapi.formats.chats.threads import Json, Thread, Turn, fenced, moment, objects_in, text_in, visible
from booksapi.formats.repairs import Repairs

_UNKNOWN = "Blocks of an unknown kind had no text to keep"
# A name that the page shows as a link keeps its words. The other markers stand for citations and widgets.
_CHATGPT_ENTITY = re.compile(
    r'\ue200(?:\w*entity\ue202\["[^"]*",\s*"([^"]*)"|(?:url|video|link_title)\ue202([^\ue201\ue202]*))[^\ue201]*\ue201'
)
_CHATGPT_DEBRIS = re.compile(r"\ue200[^\ue200\ue201]{0,2000}\ue201|[\ue200-\ue2ff]|【\d+(?::\d+)?†[^】]{0,200}】")
_CHATGPT_UNSEEN = {
    "thoughts",
    "reasoning_recap",
    "user_editable_context",
    "model_editable_context",
    "tether_browsing_display",
    "system_error",
}
_CLAUDE_UNSEEN = {"thinking", "redacted_thinking", "tool_result", "token_budget", "image", "flag"}
_CLAUDE_DEBRIS = re.compile(r"<antThinking>.*?</antThinking>|</?antArtifact\b[^>]*>", re.DOTALL)
_GROK_DEBRIS = re.compile(r"<grok:render\b[^>]*/>|<grok:render\b.*?</grok:render>|<grok:render\b[^>]*>", re.DOTALL)
_GROK_ARTIFACT = re.compile(r"<xaiArtifact\b([^>]*)>(.*?)(?:</xaiArtifact>|\Z)", re.DOTALL)


def _speaker(name: str) -> str:
    return "user" if name.lower() in ("human", "user") else "tool" if name == "tool" else "assistant"


def _canvas(call: str) -> str:
    """A document that ChatGPT wrote beside the conversation, or its changes to one."""
    with suppress(ValueError, AttributeError):
        given = json.loads(call)
        changes = [text_in(update, "replacement") for update in objects_in(given.get("updates"))]
        return "\n\n".join([text_in(given, "name"), text_in(given, "content"), *changes])
    return ""


def _chatgpt_text(message: Json, repairs: Repairs) -> str:
    role, content = (message.get("author") or {}).get("role"), message.get("content") or {}
    kind = text_in(content, "content_type")
    if role == "assistant" and text_in(message, "recipient").startswith("canmore."):
        return _canvas(text_in(content, "text") or "".join(map(str, content.get("parts") or [])))
    is_for_a_tool = role == "assistant" and (message.get("recipient") or "all") != "all"
    is_hidden = (message.get("metadata") or {}).get("is_visually_hidden_from_conversation")
    if role == "system" or is_for_a_tool or is_hidden or kind in _CHATGPT_UNSEEN:
        return ""
    parts = [
        part if isinstance(part, str) else text_in(part, "text")
        for part in content.get("parts") or []
        if isinstance(part, str | dict)
    ]
    text = text_in(content, "text")
    if not text and "parts" not in content and "text" not in content:
        repairs.note(_UNKNOWN, kind)
    attached = [text_in(each, "name") for each in objects_in((message.get("metadata") or {}).get("attachments"))]
    text = "\n\n".join([*parts, fenced(text) if text and kind in ("code", "execution_output") else text, *attached])
    return _CHATGPT_DEBRIS.sub("", _CHATGPT_ENTITY.sub(r"\1\2", text))


def _chatgpt(fields: Json, repairs: Repairs) -> Thread:
    nodes = {own: node for own, node in (fields.get("mapping") or {}).items() if isinstance(node, dict)}
    messages = {own: node.get("message") or {} for own, node in nodes.items()}
    times = {own: moment(message.get("create_time")) for own, message in messages.items()}
    turns = [
        Turn(
            own,
            _speaker(text_in(messages[own].get("author") or {}, "role")),
            times[own],
            _chatgpt_text(messages[own], repairs),
        )
        for own in visible(
            {own: text_in(node, "parent") for own, node in nodes.items()}, times, fields.get("current_node")
        )
        if messages[own]
    ]
    return Thread(
        text_in(fields, "conversation_id", "id"), text_in(fields, "title"), moment(fields.get("create_time")), turns
    )


def _with_whole_texts(blocks: list[Json]) -> list[Json]:
    """A citation starts a new block of text, even in mid-sentence."""
    whole: list[Json] = []
    for block in blocks:
        if whole and all(
            each.get("type") == "text" and isinstance(each.get("text"), str) for each in (whole[-1], block)
        ):
            whole[-1] = {"type": "text", "text": whole[-1]["text"] + block["text"]}
        else:
            whole.append(block)
    return whole


def _claude_parts(message: Json, repairs: Repairs) -> Iterator[str]:
    blocks = objects_in(message.get("content"))
    if not blocks:
        yield _CLAUDE_DEBRIS.sub("\n", text_in(message, "text"))
    for block in _with_whole_texts(blocks):
        kind = text_in(block, "type")
        if kind == "tool_use":
            given = block["input"] if isinstance(block.get("input"), dict) else {}
            is_artifact = block.get("name") in ("artifacts", "create_file", "str_replace")
            if is_artifact and (body := text_in(given, "content", "file_text", "new_str")):
                title = text_in(given, "title", "path")
                yield f"{title}\n\n{body}" if given.get("type") == "text/markdown" else fenced(body, title)
        elif kind not in _CLAUDE_UNSEEN:
            if not isinstance(block.get("text"), str):
                repairs.note(_UNKNOWN, kind)
            yield _CLAUDE_DEBRIS.sub("\n", text_in(block, "text"))
    for attachment in objects_in(message.get("attachments")):
        yield f"{text_in(attachment, 'file_name')}\n\n{text_in(attachment, 'extracted_content')}"


def _claude(fields: Json, repairs: Repairs) -> Thread:
    messages = {text_in(each, "uuid") or str(at): each for at, each in enumerate(objects_in(fields["chat_messages"]))}
    times = {own: moment(message.get("created_at")) for own, message in messages.items()}
    # A conversation begun before the exports had parents has them only on its later messages.
    parents = {
        own: text_in(message, "parent_message_uuid") if "parent_message_uuid" in message else before
        for (own, message), before in zip(messages.items(), ["", *messages], strict=False)
    }
    turns = [
        Turn(
            own,
            _speaker(text_in(messages[own], "sender")),
            times[own],
            "\n\n".join(_claude_parts(messages[own], repairs)),
        )
        for own in visible(parents, times, fields.get("current_leaf_message_uuid"))
    ]
    return Thread(text_in(fields, "uuid"), text_in(fields, "name"), moment(fields.get("created_at")), turns)


def _grok_artifact(found: re.Match[str]) -> str:
    title = re.search(r'title="([^"]*)"', found[1])
    return f"\n\n{fenced(found[2].strip(chr(10)), title[1] if title else '')}\n\n"


def _grok(fields: Json, _: Repairs) -> Thread:
    responses = objects_in([each.get("response") for each in objects_in(fields["responses"])])
    messages = {text_in(each, "response_id", "_id") or str(at): each for at, each in enumerate(responses)}
    times = {own: moment(message.get("create_time")) for own, message in messages.items()}
    parents = {own: text_in(messages[own], "parent_response_id") for own in sorted(messages, key=times.__getitem__)}
    texts = {
        own: _GROK_ARTIFACT.sub(_grok_artifact, _GROK_DEBRIS.sub("", text_in(each, "message")))
        for own, each in messages.items()
    }
    turns = [
        Turn(own, _speaker(text_in(messages[own], "sender")), times[own], texts[own]) for own in visible(parents, times)
    ]
    about = fields.get("conversation") or {}
    return Thread(
        text_in(about, "conversation_id", "id"), text_in(about, "title"), moment(about.get("create_time")), turns
    )


class Vendor(NamedTuple):
    name: str
    telltale: str  # a key that only its conversations have
    read: Callable[[Json, Repairs], Thread]

    @property
    def book_id(self) -> str:
        return f"chats-{self.name.lower()}"


VENDORS = [
    Vendor("ChatGPT", "mapping", _chatgpt),
    Vendor("Claude", "chat_messages", _claude),
    Vendor("Grok", "responses", _grok),
]
