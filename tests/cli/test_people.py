"""The commands that say who is who, and tell a story."""


def test_cast_lists_people_and_says_who_one_is(api, cli):
    api.add([("One", ["Ida Marsh, the gardener, came in.", "“Frost,” said Ida. “Again,” said Ida."])])
    shown = "Ida, Ida Marsh · 3 mentions · first at 1:1\n1:1 Ida Marsh, the gardener, came in. \n\n"
    assert cli.run("cast", "-b", "orchard").stdout.split() == shown.split()
    assert cli.run("cast", "Ida", "Marsh", "-b", "orchard").stdout.split() == shown.split()
    assert "Nobody" in cli.run("cast", "Zed", "-b", "orchard", status=1).stderr


def test_arc_prints_each_passage_after_its_ref_and_says_where_the_rest_is(api, cli):
    days = [(f"Day {day}", [f"Perpetua dug bed number {day}.", "It rained. " * 60]) for day in range(1, 9)]
    api.add([*days, ("Night", ["Perpetua slept, and Perpetna dreamed."])])
    whole = cli.run("arc", "Perpetua", "-b", "orchard")
    assert whole.stdout.startswith("1:1 Perpetua dug bed number 1.") and "Left out" not in whole.stderr
    assert "Perpetua is also spelled Perpetna (1)." in whole.stderr
    assert "--from-chapter" in cli.run("arc", "Perpetua", "-b", "orchard", "--max-chars", "150").stderr
    assert "Try Perpetua" in cli.run("arc", "Perpetya", "-b", "orchard", status=1).stderr
