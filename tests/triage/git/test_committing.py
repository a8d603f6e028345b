"""Commits made by splicing the index and the trees are those that git itself would make."""

import errno
import random
import shutil

import pytest

from tests.support.client import git, write_files
from verger.triage.git import index_file
from verger.triage.git.committing import commit_paths
from verger.triage.git.program import GitError
from verger.triage.git.repository import open_repository, start_repository

NAMES = ["a", "a.md", "a-b", "a0", "é", "n150.md", "zz"]


def commit(root, paths):
    with open_repository(root) as repository:
        return commit_paths(repository, paths, "Edit", even_empty=False)


@pytest.fixture
def root(tmp_path):
    start_repository(tmp_path)
    files = {f"{folder}n{number}.md": "x" for folder in ("", "a/") for number in range(300)}
    write_files(tmp_path, files)
    commit(tmp_path, list(files))
    return tmp_path


def replace_with_file(root, path, content):
    """Clear whatever is in the way, then write the file, unless `content` is None."""
    for place in (root / path, *(root / path).parents):
        if place.is_file():
            place.unlink()
    shutil.rmtree(root / path, ignore_errors=True)
    write_files(root, {} if content is None else {path: content})


@pytest.mark.parametrize("setting", [None, ("index.version", "4"), ("core.splitIndex", "true")])
def test_random_commits_leave_the_index_and_the_trees_as_git_would(root, setting):
    if setting:
        git(root, "config", *setting)
        git(root, "update-index", "--index-version", "4")
    chance = random.Random(5)
    for round in range(6 if setting else 40):
        for _ in range(chance.randint(1, 4)):
            path = "/".join(chance.choices(NAMES, k=chance.randint(1, 3)))
            if round < 30 and chance.random() < 0.5:
                path = f"{chance.choice(['', 'a/'])}n{chance.randrange(330)}.md"
            if path != "a" or round >= 30:
                replace_with_file(root, path, chance.choice([None, f"{round}", f"{round}"]))
        with open_repository(root) as repository:
            pending = repository.pending()
        commit(root, pending)
        assert git(root, "--no-optional-locks", "status", "--porcelain") == ""
        if round % 5 == 0:
            assert git(root, "write-tree") == git(root, "rev-parse", "HEAD^{tree}")
    assert git(root, "fsck", "--strict", "--no-dangling") == ""


def test_a_commit_keeps_the_flags_of_other_entries_and_skips_nested_repositories(root):
    write_files(root, {"later.md": "x", "new.md": "x", "inner/a.md": "x"})
    git(root, "add", "--intent-to-add", "later.md")
    git(root, "update-index", "--skip-worktree", "n7.md")
    git(root / "inner", "init")
    commit(root, ["new.md", "inner/a.md", "never-there.md"])
    assert git(root, "show", "--format=", "--name-only") == "new.md"
    assert git(root, "ls-files", "-t", "n7.md") == "S n7.md"
    assert git(root, "status", "--porcelain").splitlines() == ["A later.md", "?? inner/"]


def test_a_large_index_is_written_whole(root, monkeypatch):
    monkeypatch.setattr(index_file, "_LARGE_BYTES", 10_000)
    write_files(root, {"a/new.md": "x"})
    commit(root, ["a/new.md"])
    assert git(root, "fsck", "--strict", "--no-dangling") == ""
    assert git(root, "write-tree") == git(root, "rev-parse", "HEAD^{tree}")
    assert git(root, "status", "--porcelain") == ""


def test_the_branch_stays_if_the_index_cannot_be_saved(root, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    head = git(root, "rev-parse", "HEAD")
    write_files(root, {"new.md": "x"})
    monkeypatch.setattr(index_file.IndexFile, "replacing", fail)
    with pytest.raises(GitError, match="No space"):
        commit(root, ["new.md"])
    assert git(root, "rev-parse", "HEAD") == head
    assert git(root, "status", "--porcelain") == "?? new.md"
    assert not list(root.glob(".git/**/*.lock"))
