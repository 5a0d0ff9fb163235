"""Recall with an embedding model."""

from tests.support.api import Api


def test_recall_by_meaning(model, open_library, tmp_path):
    library = open_library(**model.settings, embedding_model="e", token="owner", agent_token="agent")
    api = Api(library, tmp_path, {"Authorization": "Bearer owner"})
    for name in ("Pears", "Frost", "Cold", "Wasps"):
        api.note(api.add(), f"{name}.md", "A note.")
    notes = api.get("/api/recall", q="cold")["notes"]
    assert [(note["path"], note.get("match")) for note in notes[:2]] == [("Cold.md", None), ("Frost.md", "meaning")]
    model.requests.clear()
    api.get("/api/recall", q="cold")
    assert len(Api(library, tmp_path, {"Authorization": "Bearer agent"}).get("/api/recall", q="cold")["notes"]) == 1
    assert [request["input"] for request in model.requests] == [["cold"]]
    model.script.append(500)
    away = api.get("/api/recall", q="cold")
    assert len(away["notes"]) == 1 and "exact results" in away["notice"]


def test_many_notes_go_ten_at_a_time_and_each_gets_its_own_vector(model, open_library, tmp_path):
    api = Api(open_library(**model.settings, embedding_model="e"), tmp_path)
    for number in range(25):
        api.note("_personal", f"{number:02}.md", "A wasp." if number == 10 else "Nothing.")
    reply = api.get("/api/recall", q="insect")
    assert reply["notes"][0]["path"] == "10.md" and "notice" not in reply
