import pytest

from verger.shared.errors import Code, VergerError
from verger.shared.paths import clean_path, is_conflict_copy, note_path, path_on_disk, real_path


def refusal(function, *arguments):
    with pytest.raises(VergerError) as caught:
        function(*arguments)
    return caught.value.code


def test_a_path_has_one_spelling():
    assert clean_path("./people//jane..smith.md") == "people/jane..smith.md"


@pytest.mark.parametrize(
    "path",
    [
        "/a.md",
        "../a.md",
        "a/../b.md",
        "a\\..\\b.md",
        "C:\\a.md",
        ".git/a.md",
        "a/node_modules/b.md",
    ],
)
def test_a_path_that_leads_out_is_refused(path):
    assert refusal(clean_path, path) == Code.OUTSIDE_VAULT


@pytest.mark.parametrize(
    "path", ["", ".", "a\0.md", "\ud800.md", "é" * 200 + ".md", "a/" * 600 + "b.md", "vault.json"]
)
def test_a_path_that_names_no_note_is_refused(path):
    assert refusal(note_path, path) == Code.INVALID


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "vault"
    for folder in (root / "daily", root / ".git", tmp_path / "vault-two"):
        folder.mkdir(parents=True)
    (root / "out").symlink_to(tmp_path / "vault-two")
    (root / "loop").symlink_to("loop")
    return root


@pytest.mark.parametrize(
    "target", ["../vault-two/a.md", ".git/a.md", "vault.json", "out/a.md", "loop/../out/a.md"]
)
def test_a_symlink_cannot_lead_a_note_elsewhere(root, target):
    (root / "note.md").symlink_to(target)
    assert refusal(path_on_disk, root, "note.md") == Code.OUTSIDE_VAULT


def test_a_file_that_does_not_exist_yet_is_fenced_by_its_ancestors(root):
    assert refusal(path_on_disk, root, "out/new/deep.md") == Code.OUTSIDE_VAULT
    assert path_on_disk(root, "daily/new/deep.md") == root / "daily/new/deep.md"


def test_a_symlink_within_a_symlinked_vault_gives_the_real_path(root, tmp_path):
    (root / "journal").symlink_to("daily")
    (tmp_path / "alias").symlink_to(root)
    assert real_path(tmp_path / "alias", "journal/today.md") == "daily/today.md"


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("orgs/pier.sync-conflict-20310203-101500-AAAAAAA.md", True),
        ("pier (Conflicted copy Phone 203102031015).md", True),
        ("pier (Ann's conflicted copy 2031-02-03).md", True),
        ("pier_conflict-20310203-101500.md", True),
        ("sync-conflict-handling.md", False),
        ("What a conflicted copy is.md", False),
    ],
)
def test_conflict_copies_are_known_by_name(path, expected):
    assert is_conflict_copy(path) is expected
