"""Markdown as HTML, with what a renderer would hide or drop kept as text."""

import html
import re
from urllib.parse import unquote

from lxml.html import defs
from markdown_it import MarkdownIt

_NEEDS_NO_END = {"br", "hr", "wbr", "p", "li", "dd", "dt", "tr", "td", "th"}


def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark", {"maxNesting": 100}).enable("table")


def _with_footnotes_as_text(markdown: str) -> str:
    """CommonMark has no footnotes: it would leave the marker in the sentence, and may take the note for a link."""
    for label in set(re.findall(r"^\[\^([\w-]+)\]:", markdown, re.MULTILINE)):
        markdown = re.sub(rf"(?<=\S)\[\^{label}\]", "", markdown.replace(f"\n[^{label}]:", f"\n\n\\[{label}]"))
    # "[张三]: 你好" is words, and no link's address.
    return re.sub(r"^(?= {0,3}\[[^\]\n]+\]:\s*[^\x00-\x7f])", r"\\", markdown, flags=re.MULTILINE)


def _with_wide_enough_tables(markdown: str) -> str:
    """Cells beyond the heading's are dropped, and every | in a wikilink or in code makes one more."""
    if not re.search(r"-:? *\||\| *:?-", markdown):
        return markdown
    lines = markdown.split("\n")
    for first, end in (token.map for token in _parser().parse(markdown) if token.type == "table_open" and token.map):
        widths = [line.strip("|").count("|") for line in lines[first:end]]
        if extra := min(max(widths) - widths[1], 50):
            for at, cell in [(first, " |"), (first + 1, "-|")]:
                lines[at] = lines[at].removesuffix("|") + "|" + cell * extra
    return "\n".join(lines)


def rendered_markdown(markdown: str) -> str:
    def as_text_unless_html(found: re.Match[str]) -> str:
        """What only looks like a tag, as in List<String> or <file>, is text that a browser would hide."""
        name = found[1].lower()
        is_html = name in closed or name in _NEEDS_NO_END or (name in defs.tags and "=" in found[0])
        return found[0] if is_html else html.escape(found[0])

    rendered = _parser().render(_with_wide_enough_tables(_with_footnotes_as_text(markdown)))
    rendered = re.sub(r" \{#[\w.:-]+\}(?=</h[1-6]>)", "", rendered)
    closed = set(re.findall(r"</([\w:-]+)>", rendered.lower()))
    return re.sub(r"<([A-Za-z][\w:-]*+)[^<>]*(?<!/)>", as_text_unless_html, rendered)


def linked_files(markdown: str) -> list[str]:
    inline = (child for token in _parser().parse(markdown) for child in token.children or ())
    return [unquote(str(each.attrs["href"]).partition("#")[0]) for each in inline if each.type == "link_open"]
