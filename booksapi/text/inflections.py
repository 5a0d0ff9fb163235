"""What an unquoted word also finds: the words that share its stem, and the irregular English forms that do not."""

from functools import cache
from typing import NamedTuple

from booksapi.text.words import stemming_language, stems, word_keys

# A form marked ? is also another word, or a name: "rise" finds "rose", but "rose" does not find "rise".
_IRREGULAR = """
arise arose arisen; awake awoke awoken; bear bore? borne; beat beaten; become became; begin began begun; bend bent?;
bind bound?; bite bit? bitten; bleed bled; blow blew blown; break broke broken; breed bred; bring brought;
build built; burn burnt; buy bought; catch caught; choose chose chosen; cling clung; come came; creep crept;
deal dealt; dig dug; draw drew? drawn; dream dreamt; drink drank drunk?; drive drove driven; dwell dwelt;
eat ate eaten; fall fell fallen; feed fed; feel felt; fight fought; find found; flee fled; fling flung;
fly flew flown; forbid forbade forbidden; forget forgot forgotten; forgive forgave forgiven; freeze froze frozen;
get got gotten; give gave given; go goes went gone; grow grew grown; hang hung; hear heard; hide hid hidden;
hold held; keep kept; kneel knelt; know knew known; lay laid; lead led; leap leapt; learn learnt; leave left?;
lend lent?; light lit; lose lost; make made; mean meant; meet met; mistake mistook mistaken; pay paid;
ride rode ridden; ring rang rung?; rise rose? risen; run ran; say said; see saw? seen; seek sought; sell sold;
send sent; sew sewn; shake shook shaken; shine shone; shoot shot; show shown; shrink shrank shrunk; sing sang sung;
sink sank sunk; sit sat; slay slew slain; sleep slept; slide slid; smell smelt; speak spoke spoken; spend spent;
spill spilt; spin spun; spring sprang sprung; stand stood; steal stole stolen; stick stuck; sting stung;
strike struck stricken; strive strove striven; swear swore sworn; sweep swept; swell swollen; swim swam swum;
swing swung; take took taken; teach taught; tear tore? torn?; tell told; think thought; throw threw thrown;
tread trod trodden; understand understood; undertake undertook undertaken; wake woke woken; wear wore worn;
weave wove woven; weep wept; win won?; withdraw withdrew withdrawn; write wrote written;
child children; foot feet; goose geese; louse lice; man men; mouse mice; ox oxen; tooth teeth; woman women;
gentleman gentlemen; gentlewoman gentlewomen; policeman policemen; fisherman fishermen; workman workmen;
grandchild grandchildren; calf calves; elf elves; half halves; hoof hooves; knife knives; leaf leaves?; life lives?;
loaf loaves; scarf scarves; shelf shelves; thief thieves; wife wives; midwife midwives; wolf wolves;
analysis analyses; crisis crises; diagnosis diagnoses; hypothesis hypotheses; bacterium bacteria; fungus fungi;
criterion criteria; phenomenon phenomena; index indices; appendix appendices
"""


class Inflections(NamedTuple):
    """The keys by which a word's other forms are found."""

    stems: set[str]
    irregular: set[str]  # as word keys


class _IrregularWord(NamedTuple):
    plain: str
    forms: list[str]


class _IrregularIndex(NamedTuple):
    by_stem: dict[str, _IrregularWord]  # of the plain form
    by_form: dict[str, _IrregularWord]  # only the forms that are no other word


def _stems_of(word: str, language: str) -> set[str]:
    return stems([word], language)[0]


@cache
def _irregular_index() -> _IrregularIndex:
    index = _IrregularIndex({}, {})
    for entry in _IRREGULAR.split(";"):
        plain, *forms = entry.split()
        word = _IrregularWord(plain, [form.removesuffix("?") for form in forms])
        index.by_stem.update(dict.fromkeys(_stems_of(plain, "en"), word))
        index.by_form.update({form: word for form in forms if not form.endswith("?")})
    return index


def _word_with_irregular_form(form: str) -> _IrregularWord | None:
    return _irregular_index().by_form.get(word_keys([form])[0])


def inflections_of(word: str, language: str) -> Inflections:
    """Give the stems and the irregular forms that a word finds in a book of this language."""
    word_stems = _stems_of(word, language)
    if stemming_language(language) == "en":
        irregular = _word_with_irregular_form(word) or _irregular_index().by_stem.get(min(word_stems))
        if irregular:
            return Inflections(word_stems | _stems_of(irregular.plain, "en"), set(irregular.forms))
    return Inflections(word_stems, set())


def root_of(word: str, language: str) -> str:
    """Give one text that all the forms of a word have in common."""
    if stemming_language(language) == "en" and (irregular := _word_with_irregular_form(word)):
        word = irregular.plain
    return min(_stems_of(word, language))
