"""Seeded text with the skew of real prose: a few words everywhere, a long tail, and names that come and go."""

import html
import zipfile
from pathlib import Path

import numpy as np

Chapters = list[tuple[str, list[str]]]

_COMMONEST = "道了不一的来人是我你他有这大个在上说去那里见也得子又下之中到只时出好儿着要看把家无心头自"
_SYLLABLES = [start + vowel for start in "bcdfghklmnprstvw" for vowel in ("a", "e", "i", "o", "u", "an", "er")]


def _zipf(size: int, exponent: float, offset: float) -> np.ndarray:
    weights = 1 / (np.arange(size) + offset) ** exponent
    return np.cumsum(weights / weights.sum())


class Language:
    def __init__(self, chinese: bool) -> None:
        rng = np.random.default_rng(0)
        self.chinese = chinese
        others = [chr(code) for code in rng.permutation(np.arange(0x4E00, 0x9FA0))[:6000]]
        letters = np.array([*_COMMONEST, *others] if chinese else _SYLLABLES)
        spelled = letters[_zipf(len(letters), 1.3 if chinese else 0.5, 40).searchsorted(rng.random((40_000, 4)))]
        lengths = np.where(np.arange(40_000) < 300, 1, rng.choice([1, 2, 2, 2, 2, 3, 4], 40_000))
        self.words = np.array(
            ["".join(row[:length]) for row, length in zip(spelled, lengths, strict=True)], dtype=object
        )
        self.words[: len(_COMMONEST)] = list(letters[: len(_COMMONEST)])
        self._odds = _zipf(len(self.words), 1.1, 6)

    def chapter(self, rng: np.random.Generator, chars: int, cast: np.ndarray) -> list[str]:
        count = int(chars / (1.785 if self.chinese else 4.6))
        picks = self._odds.searchsorted(rng.random(count))
        named = rng.random(count) < 0.03
        picks[named] = rng.choice(cast, named.sum())
        marks = ["", "，", "。", "。\n"] if self.chinese else [" ", ", ", ". ", ".\n"]
        after = np.array(marks, dtype=object)[rng.choice(4, count, p=[0.8, 0.13, 0.04, 0.03])]
        return [line for line in "".join(self.words[picks] + after).strip().split("\n") if line]

    def book(self, seed: int, chars: int, chapters: int) -> Chapters:
        rng = np.random.default_rng(seed)
        people = rng.integers(5000, len(self.words), chapters // 8 + 12)
        title = "第{}章" if self.chinese else "Chapter {}"
        return [
            (title.format(n + 1), self.chapter(rng, chars // chapters, people[n // 8 : n // 8 + 12]))
            for n in range(chapters)
        ]


def write_epub(path: Path, title: str, language: str, chapters: Chapters) -> Path:
    def page(body: str) -> str:
        return f'<html xmlns="http://www.w3.org/1999/xhtml"><head><title/></head><body>{body}</body></html>'

    numbers = range(len(chapters))
    items = "".join(f'<item id="c{n}" href="{n}.xhtml" media-type="application/xhtml+xml"/>' for n in numbers)
    links = "".join(f'<li><a href="{n}.xhtml">{html.escape(chapters[n][0])}</a></li>' for n in numbers)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("mimetype", "application/epub+zip", zipfile.ZIP_STORED)
        archive.writestr(
            "META-INF/container.xml",
            '<container version="1.0" xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles>'
            '<rootfile full-path="book.opf" media-type="application/oebps-package+xml"/></rootfiles></container>',
        )
        archive.writestr(
            "book.opf",
            '<package xmlns="http://www.idpf.org/2007/opf" version="3.0">'
            f'<metadata xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>{title}</dc:title>'
            f"<dc:language>{language}</dc:language></metadata>"
            f'<manifest>{items}<item id="nav" href="nav.xhtml" media-type="application/xhtml+xml" properties="nav"/>'
            f"""</manifest><spine>{"".join(f'<itemref idref="c{n}"/>' for n in numbers)}</spine></package>""",
        )
        archive.writestr("nav.xhtml", page(f"<nav><ol>{links}</ol></nav>"))
        for n, (name, paragraphs) in enumerate(chapters):
            text = "\n".join(f"<p>{html.escape(paragraph)}</p>" for paragraph in paragraphs)
            archive.writestr(f"{n}.xhtml", page(f"<h1>{html.escape(name)}</h1>{text}"))
    return path
