"""The command that looks for faults."""


def test_doctor_finds_a_damaged_book_and_names_the_remedy(api, cli):
    api.note(api.add(), "a.md", "梨 [@9:9]")
    assert "FAULT" not in cli.run("doctor").stdout
    next(cli.library.glob("books/*/text-*")).write_bytes(b"")
    assert "--replace the-orchard" in cli.run("doctor", status=1).stdout
