"""Twenty notes, each asked for in other words. Both were written by a model."""

import os

from benchmarks.measures import report
from tests.support.processes import Product

_NOTES_AND_QUESTIONS = """
Nell was left on the chapel step in an eel basket after the great flood. | Where was the baby abandoned?
Anna Reeve drowned on the night the water came. | How did her mother die?
Captain Harrow was frozen in the southern ice for two winters. | Which sailor was stranded near the pole?
Ten pounds arrive every quarter day in a blue envelope. | Who pays the regular allowance?
The envelopes smell of clove oil. | What scent gives the sender away?
Mr. Quill wears a glove on his left hand in all weathers. | Why does he keep his fingers covered?
Tobias Finch served three years after the riot at the corn market. | Who went to prison?
The gaoler lit his pipe with the letters. | Why did the mail never reach her?
The brass key has a bow cut in the shape of a heron. | Which bird decorates the keepsake?
Margaret Finch's stone says she was Samuel Quill's daughter. | What does the grave reveal about the family?
Bess Tolley guts herring at Cold Staithe. | Who works with fish?
Dorcas has been given until spring by the doctor. | Who is terminally ill?
Finch asked whether a man may go by his mother's name. | Did he change his surname?
Lathom taught Finch, the best apprentice he ever had. | Who was his master in the trade?
They were to be married at Easter. | When was the wedding planned?
A cart wheel crushed two of his fingers as he saved a child. | How was he injured?
The tide clock tells the boats how much water is on the bar. | How do sailors know the harbour is deep enough?
The baker's wife and the sexton are sure Harrow is the father. | What do the village gossips believe?
Nell shut her eyes at the sound of a step in the lane. | Why did she not see the night visitor?
He seldom finishes a sentence. | What is odd about the way he talks?
"""


def meaning(product: Product) -> None:
    """EMBEDDING_URL and EMBEDDING_MODEL name the endpoint."""
    pairs = [line.split(" | ") for line in _NOTES_AND_QUESTIONS.strip().splitlines()]
    endpoint = {"model_url": os.environ["EMBEDDING_URL"], "embedding_model": os.environ["EMBEDDING_MODEL"]}
    for name, settings in [("exact terms alone", {}), ("with meaning", endpoint)]:
        product.settings |= settings
        product.serve()
        for number, (note, _) in enumerate(pairs):
            product.call("PUT", f"/api/books/_personal/memory/{number}.md", {"content": note})
        found = [[note["content"] for note in product.get("/api/recall", q=question)["notes"]] for _, question in pairs]
        among, first = (
            sum(note in own[:most] for (note, _), own in zip(pairs, found, strict=True)) for most in (None, 1)
        )
        report(f"{name}: the right note is recalled; is first", f"{among} of 20; {first} of 20")
        product.stop()
