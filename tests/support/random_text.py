"""Random books and searches, from few enough characters and words that most searches have hits."""

import pytest

# Each family is one character or word to a search that is not exact.
CHARACTERS = ["马馬", "国國", "云雲", "街", "亭", "的", "𠮷", "が", "か", "물", "ก"]
WORDS = [
    ["stain", "Stain", "ｓｔａｉｎ"],
    ["stained"],
    ["stainless"],
    ["café", "CAFE"],
    ["ink"],
    ["pink"],
    ["42"],
    ["мой"],
    ["мои"],
]
INFLECTIONS = {"stain": "stained", "stained": "stain"}
LETTER = "[a-zA-Z0-9éｓｔａｉｎа-я]"
# One random book is tried in every run, and the others with the slow tests.
SEEDS = [0, pytest.param(1, marks=pytest.mark.slow), pytest.param(2, marks=pytest.mark.slow)]


def random_book(rng):
    def paragraph():
        pieces = [
            rng.choice([rng.choice(rng.choice(CHARACTERS))] * 5 + [rng.choice(rng.choice(WORDS)), " ", "。", "，"])
            for _ in range(rng.randint(1, 60))
        ]
        return " ".join("".join(pieces).split()) or "空"

    return [(f"Part {n}", [paragraph() for _ in range(rng.randint(0, 12))]) for n in range(1, 13)]


def random_spelling(rng, exact):
    """As it is typed, and as a regular expression."""
    if rng.random() < 0.7:
        families = rng.choices(CHARACTERS, k=rng.choice([1, 1, 2, 2, 3]))
        typed = "".join(map(rng.choice, families))
        return typed, typed if exact else "".join(f"[{family}]" for family in families)
    family = rng.choice(WORDS)
    typed, kind = rng.choice(family), rng.choice(["bare", "quoted", "prefix"])
    forms = [typed] if exact else list(family)
    if kind == "bare" and not exact:
        forms += [form for other in WORDS if other[0] == INFLECTIONS.get(family[0]) for form in other]
    pattern = f"(?<!{LETTER})(?:{'|'.join(forms)})" + (f"{LETTER}*" if kind == "prefix" else f"(?!{LETTER})")
    return {"bare": typed, "quoted": f'"{typed}"', "prefix": f"{typed}*"}[kind], pattern


def random_search(rng):
    exact = rng.random() < 0.3
    typed, terms = [], []
    for place in range(rng.choice([1, 2, 2, 3])):
        spellings = [random_spelling(rng, exact) for _ in range(rng.choice([1, 1, 2]))]
        excluded = place > 0 and rng.random() < 0.3
        alternatives = "|".join(text for text, _ in spellings)
        typed.append(f"-{alternatives}" if excluded else alternatives)
        terms.append(([pattern for _, pattern in spellings], excluded))
    return " ".join(typed), terms, {"exact": exact, "within": rng.choice([0, 3, 15, 200, "paragraph", "chapter"])}
