"""Merging a remote's commit with the vault's, in memory."""

from dataclasses import dataclass, field

from verger.shared import limits
from verger.shared.errors import Code, VergerError
from verger.shared.messages.sync import Side
from verger.triage.git.objects import GitFile, GitFiles, ObjectID
from verger.triage.git.trees import Trees, changed
from verger.triage.sync.merge_rules import Merger
from verger.triage.sync.sides import (
    can_check_out,
)
from verger.triage.sync.vault_json import stand_in_base
from verger.triage.writing.view import VaultView


@dataclass(frozen=True)
class TreeMerge:
    """The outcome of merging another commit into `ours`."""

    ours: ObjectID
    before: GitFiles = field(default_factory=dict)
    """The files of `ours`."""
    changes: dict[str, GitFile | None] = field(default_factory=dict)
    copies: list[str] = field(default_factory=list)
    """Where the losing version of each conflict is kept."""
    new_blobs: list[bytes] = field(default_factory=list)
    """The merged contents, which git does not have yet."""
    is_up_to_date: bool = False
    is_fast_forward: bool = False
    skips_settings: bool = False
    """Whether it leaves out a change to vault.json, since the caller is no owner."""


def merge_trees(
    view: VaultView, trees: Trees, ours: ObjectID, theirs: ObjectID, prefer: Side
) -> TreeMerge:
    """Work out the files that joining `theirs` to `ours` gives."""
    ancestor = trees.common_ancestor(ours, theirs)
    if ancestor == theirs:
        return TreeMerge(ours, is_up_to_date=True)
    before, incoming = trees.files(ours), trees.files(theirs)
    _refuse_too_large(trees, changed(before, incoming))
    base = before if ancestor == ours else trees.files(ancestor)
    merger = Merger(view, trees, prefer, base, before, incoming)
    merged = merger.run(base if ancestor else stand_in_base(before, incoming))
    return TreeMerge(
        ours,
        before,
        changed(before, merged.files),
        merged.copies,
        trees.drafts(),
        is_fast_forward=ancestor == ours and merged.files == incoming,
        skips_settings=merger.skips_settings,
    )


def _refuse_too_large(trees: Trees, changes: dict[str, GitFile | None]) -> None:
    """Bound a merge, since a small pack can unpack to any size."""
    files = [file for path, file in changes.items() if file and can_check_out(path, file)]
    if sum(map(trees.sizes(files).__getitem__, files)) > limits.INCOMING_BYTES:
        raise VergerError(
            Code.TOO_LARGE,
            f"One pull or push may bring at most {limits.INCOMING_BYTES // limits.MB} MB of "
            "files. Bring them in several, or copy them into the vault's folder.",
        )
