"""The command that says who is who."""


def test_cast_lists_people_and_says_who_one_is(api, cli):
    api.add([("One", ["Ida Marsh, the gardener, came in.", "“Frost,” said Ida. “Again,” said Ida."])])
    shown = "Ida, Ida Marsh · 3 mentions · first at 1:1\n1:1 Ida Marsh, the gardener, came in. \n\n"
    assert cli.run("cast", "-b", "orchard").stdout.split() == shown.split()
    assert cli.run("cast", "Ida", "Marsh", "-b", "orchard").stdout.split() == shown.split()
    assert "Nobody" in cli.run("cast", "Zed", "-b", "orchard", status=1).stderr
