from tests.support.command import sayflow
from tests.support.documents import SCANNED, pdf

GOAL = "Answer questions from my handbook"


def test_a_folder_is_added_searched_and_removed_and_a_scan_is_named(tmp_path):
    folder = tmp_path / "papers"
    (folder / "hr").mkdir(parents=True)
    (folder / "hr" / "leave.pdf").write_bytes(pdf("Intro", "Holiday is 28 days."))
    (folder / "scan.pdf").write_bytes(pdf(""))
    (folder / "logo.png").write_bytes(b"\x89PNG")
    added = sayflow("knowledge", "add", "staff", folder, "--json")
    assert (added.code, len(added.json["added"]), "scan.pdf has no text" in added.json["error"]) == (1, 1, True)
    assert "[1] hr/leave.pdf, page 2" in sayflow("knowledge", "search", "staff", "holidays").out
    assert "Did you mean 'staff'?" in sayflow("knowledge", "search", "staf", "x").err
    assert "letters, digits" in sayflow("knowledge", "add", "a b", folder).out
    sayflow("knowledge", "remove", "staff")
    assert sayflow("knowledge", "list", "--json").json["bases"] == []


def test_documents_and_pages_that_could_not_be_read_are_named(tmp_path, monkeypatch):
    monkeypatch.setattr("builder.extras.find_spec", lambda module: None)
    (folder := tmp_path / "papers").mkdir()
    (folder / "terms.pdf").write_bytes(pdf("Terms", SCANNED, SCANNED))
    (folder / "old.doc").write_bytes(b"\xd0\xcf\x11\xe0" + bytes(600))
    added = sayflow("knowledge", "add", "staff", folder, "--json").json
    assert "old.doc is not" in added["error"]
    assert "only pictures on pages 2, 3" in added["added"][0]["note"]
    assert sayflow("knowledge", "search", "staff", "picture", "--json").json["passages"] == []


def test_yes_never_guesses_between_bases_and_with_no_model_a_run_gives_the_passages(tmp_path):
    for name, days in (("north", 28), ("south", 30)):
        (tmp_path / "leave.txt").write_text(f"Holiday is {days} days.")
        sayflow("knowledge", "add", name, tmp_path / "leave.txt")
    out = tmp_path / "flow.yaml"

    def build(*options, **more):
        return sayflow("build", GOAL, "--out", out, "--json", *options, **more)

    def answer():
        return sayflow("run", out, "--inputs", '{"question": "Holiday?"}', "--json").json["outputs"]["answer"]

    asked = build("--yes")
    assert (asked.code, asked.json["status"], out.exists()) == (3, "needs_input", False)
    assert "Which knowledge base should it use: north, south?" in asked.json["message"]
    assert build("--yes", "--use", "west").json["status"] == "needs_input"

    assert sayflow("resources", "audit", "knowledge", "south").code == 0
    assert "south  audited" in sayflow("resources", "list").out
    assert "because it is audited" in sayflow("build", GOAL, "--yes", "--prefer-audited", "--out", out).err
    assert answer().startswith("No model answered") and answer().endswith("[1] leave.txt\nHoliday is 30 days.")
    assert build("--yes", "--use", "north").json["status"] == "built"
    assert "28 days" in answer()
    sayflow("build", GOAL, "--out", out, typed="south\ny\n")
    assert "30 days" in answer()


def test_files_of_one_name_are_all_kept_and_each_can_be_updated(tmp_path):
    def add(*arguments, **more):
        return sayflow("knowledge", "add", "b", *arguments, **more)

    def held():
        found = sayflow("knowledge", "search", "b", "fruit", "--json").json["passages"]
        return {one["document"]: one["text"].split()[0] for one in found}

    for folder in (north := tmp_path / "north", south := tmp_path / "south"):
        folder.mkdir()
        (folder / "README.md").write_text(f"{folder.name} fruit")
    assert add(north, south / "README.md", north / ".." / "north" / "README.md").code == 0
    assert held() == {"north/README.md": "north", "south/README.md": "south"}
    (south / "README.md").write_text("new fruit")
    assert "Replaced south/README.md" in add(north, south).out
    add(north)
    assert "Added README (2).md" in add(south, typed="both\n").out
    assert held() == {
        "north/README.md": "north",
        "south/README.md": "new",
        "README.md": "north",
        "README (2).md": "new",
    }
