from pathlib import Path

from tests.support.client import write_files


def test_a_folder_is_imported_and_its_private_notes_can_be_opened(bound):
    write_files(Path(), {"Diary/a.md": "A", "Diary/.git/x": "", "one.md": "One"})
    assert "Would import 1 note" in bound.ok("import Diary --dry-run")
    assert not (bound.root / "Diary").exists()
    printed = bound.ok("import Diary")
    assert "Diary/.git" in printed
    assert f"verger vault privacy {bound.vault} --allow Diary" in printed
    assert "Diary (1 file)" in bound.ok("vault privacy")
    assert "Allowed, although private by default: Diary" in bound.ok("vault privacy --allow Diary")
    assert bound.json("import one.md")["notes"] == 1
    assert (bound.root / "one.md").read_text() == "One"
    assert "already fits" in (bound.ok("vault fit") and bound.ok("vault fit"))
