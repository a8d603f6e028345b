from pathlib import Path

from tests.support.waiting import wait_until


def test_a_folder_is_examined_untouched_and_an_error_sets_the_exit_code(shell):
    folder = Path("old notes")
    folder.mkdir()
    for name in ("A", "B", "C"):
        (folder / f"Note {name}.md").write_text("[[Pier]]\n")
    report = shell.ok("doctor", folder)
    assert "  'Pier' is linked from 3 notes.\n    Note A.md\n" in report
    assert " more\n" not in report
    assert "3 notes: 0 errors, 0 warnings" in report

    (folder / "latin.md").write_bytes(b"caf\xe9")
    assert shell.run("doctor", folder).exit_code == 8
    assert len(list(folder.iterdir())) == 4


def test_cases_past_the_limit_are_counted(bound):
    for name in ("ada", "bea", "cy"):
        bound.ok("note create -t person", name)
    assert "  and 2 more\n" in bound.ok("doctor -n 1")


def test_the_remedy_for_a_misfiled_note_breaks_no_link(bound):
    (bound.root / "Anna Claes.md").write_text("---\ntype: person\n---\n")
    (bound.root / "map.md").write_text("[[Anna Claes]] and [her page](Anna%20Claes.md)")

    def remedy():
        found = bound.json("doctor")["findings"]
        return next((each["remedy"] for each in found if each["kind"] == "misfiled"), None)

    wait_until(remedy)
    command = remedy().split("`")[1].removeprefix("verger ")
    bound.ok(command.replace("NOTE", "'Anna Claes'").replace("TYPE", "person"))
    assert (bound.root / "people/Anna Claes.md").exists()
    expected = "[[Anna Claes]] and [her page](people/Anna%20Claes.md)"
    assert (bound.root / "map.md").read_text() == expected
