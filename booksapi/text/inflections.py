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
    stems: set[str]
    irregular: set[str]  # as word keys


@cache
def _families() -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """Each word's forms, plain form first: by that form's stem, and by each irregular form that is unambiguous."""
    by_stem, by_form = {}, {}
    for entry in _IRREGULAR.split(";"):
        family = entry.replace("?", "").split()
        by_stem.update(dict.fromkeys(stems(family[:1], "en")[0], family))
        by_form.update(dict.fromkeys(entry.split()[1:], family))
    return by_stem, by_form


def inflections_of(word: str, language: str) -> Inflections:
    (own,) = stems([word], language)
    if stemming_language(language) != "en":
        return Inflections(own, set())
    by_stem, by_form = _families()
    family = by_form.get(word_keys([word])[0]) or by_stem.get(min(own), [])
    return Inflections(own.union(*stems(family[:1], "en")), set(family[1:]))


def root_of(word: str, language: str) -> str:
    """One text that all the forms of a word have in common."""
    family = _families()[1].get(word_keys([word])[0]) if stemming_language(language) == "en" else None
    return min(stems([family[0] if family else word], language)[0])
