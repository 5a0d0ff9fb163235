"""The titles and the words of grammar that stand round English names. All are folded, and none is a name."""

from typing import Literal

Sex = Literal["man", "woman"]


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_OF_MEN = _words(
    """mr mister sir lord master prince count duke earl baron marquis viscount vicomte king emperor tsar czar father
    brother uncle grandpa grandfather monsieur herr signor senor don squire friar abbe"""
)
_OF_WOMEN = _words(
    """mrs ms miss mistress madam madame mme mademoiselle mlle lady dame princess countess duchess baroness marchioness
    queen empress mother sister aunt auntie granny grandma grandmother frau fraulein signora senora dona widow"""
)
_OF_EITHER = _words(
    """dr doctor professor prof captain capt colonel col major general gen lieutenant lt sergeant sgt corporal admiral
    marshal commander inspector superintendent constable detective officer agent judge senator governor president
    reverend rev bishop cardinal cousin nurse"""
)
TITLES = _OF_MEN | _OF_WOMEN | _OF_EITHER
SEX_OF_TITLE: dict[str, Sex] = {title: "man" if title in _OF_MEN else "woman" for title in _OF_MEN | _OF_WOMEN}
ABBREVIATED = _words("mr mrs ms dr prof capt col gen lt sgt rev mme mlle st")
# With a man's whole name these mean his wife: Mrs. John Dashwood.
OF_WIVES = _words("mrs madame mme frau")
# Anyone may be called by these, so they need not be found on a person's full name to be theirs.
EVERYDAY_TITLES = _words("mr mister ms miss master monsieur mademoiselle uncle aunt auntie cousin")
# Words of grammar that are names too, when they have a capital inside a sentence.
ALSO_NAMES = _words("will may")
# These stand inside a name in lower case.
PARTICLES = _words("de du la le van von der den di da del bin al")

SPEECH = _words(
    """said says asked asks replied answered cried exclaimed whispered muttered murmured shouted remarked continued
    thought repeated observed inquired rejoined interposed smiled laughed sighed nodded shrugged frowned snapped"""
)
HE, SHE = _words("he his himself"), _words("she her herself")
# What stands before a place, and before a thing or a kind of person.
BEFORE_A_PLACE = _words("in into near at")
ARTICLES = _words("the a an")
# These are capitalised, and may be owned or spoken to, but are nobody in the story.
NOT_PEOPLE = _words(
    """god heaven providence majesty highness excellency honour honor grace ladyship lordship papa mamma mama mom dad
    mum chapter monday tuesday wednesday thursday friday saturday sunday christmas"""
)

JOINERS = frozenset({" and ", " or ", ", and ", " to ", " with ", " told ", " asked "})

# What is set beside the name, or said of it, or a word that gives a name.
DESCRIPTION = (
    r"\ufffc(?:, (?:the|a|an|his|her|their|my|our|who|whose|one of) "
    r"| (?:was|is|had been) (?:a|an|the|his|her|my|one of) )"
    r"|\b(?:named|called|name (?:is|was)|name of|son|daughter|wife|husband|brother|sister|niece|nephew|cousin|friend"
    r"|maid|servant|father|mother),? \"?\ufffc"
)
