"""The commands for notes and todos."""

import json
import os

import pytest

from tests.support.epubs import write


@pytest.fixture(autouse=True)
def orchard(api):
    api.add()


def test_a_note_is_written_read_and_checked(cli):
    assert "does not exist" in cli.run("memory", "write", "orchard", "a.md", input="梨 [@9:9]").stderr
    assert cli.run("memory", "read", "orchard", "a").stdout == "梨 [@9:9]"
    assert "bad_ref" in cli.run("memory", "check", "orchard", status=1).stdout


def test_a_todo_is_added_and_done(cli):
    todo = cli.run("todo", "add", "Pick", "pears", "--due", "2027-01-05").stdout.strip()
    assert "Pick pears" in cli.run("todo").stdout
    cli.run("todo", "done", todo)
    assert cli.run("todo", "list").stdout == ""


def test_an_obsidian_vault_goes_in_and_json_comes_out(cli, tmp_path):
    vault = tmp_path / "vault"
    write(
        vault / "people/Ida.md", "---\r\naliases: [老园主]\r\n---\r\n她在果园里住了四十年，见 [[Plan]]。".encode("gbk")
    )
    write(vault / "Plan.md", "\ufeffPrune.")
    write(vault / ".obsidian/app.json", "{}")
    write(vault / "map.png", "picture")
    os.utime(vault / "Plan.md", (1e9, 1e9))
    assert cli.run("memory", "import", vault, "--book", "orchard").stdout == "2 imported, 1 skipped\n"
    plan, ida = json.loads(cli.run("memory", "export").stdout)["notes"]
    assert (plan["content"], plan["updated"][:4], ida["aliases"]) == ("Prune.", "2001", ["老园主"])
    write(vault / "Plan.md", "Graft.")
    assert "--replace" in cli.run("memory", "import", vault, "--book", "orchard", status=1).stderr
