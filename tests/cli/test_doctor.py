"""The command that looks for faults."""

import re

from tests.support.epubs import story


def test_doctor_finds_a_damaged_book_and_names_the_remedy(api, cli):
    api.note(api.add(), "a.md", "梨 [@9:9]")
    assert "FAULT" not in cli.run("doctor").stdout
    next(cli.library.glob("books/*/text-*")).write_bytes(b"")
    assert "--replace the-orchard" in cli.run("doctor", status=1).stdout


def test_doctor_lists_likely_duplicates_and_calls_them_no_fault(api, cli):
    lines = [f"園子裡的第{number}棵梨樹開了花。" for number in range(300)]
    api.add([("一", lines)], title="A")
    api.import_file("b.txt", "\n".join(line.replace("園子裡", "园子里") for line in lines[20:]))
    api.add([("一", [line.replace("梨", "桃") for line in lines])], title="C")
    for title, text in [("D", "Pears."), ("E", "Pears."), ("F", "Plums."), ("F", "Quinces.")]:
        api.import_file("c.epub", story([("I", [text])], title=title), new=True)
    notes = [line for line in cli.run("doctor").stdout.splitlines() if line.startswith("note")]
    assert [re.findall(r"with (.*?):|(\S+) \(", line) for line in notes] == [
        [(reason, ""), ("", one), ("", other)]
        for reason, one, other in [
            ("much of their text in common", "a", "b"),
            ("the same text", "d", "e"),
            ("the same title and authors", "f", "f-2"),
        ]
    ]
