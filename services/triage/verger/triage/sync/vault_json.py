"""Merging `vault.json`, so that no merge opens to agents what either side kept from them."""

import json
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from verger.shared.obsidian import ObsidianSettings
from verger.shared.paths import VAULT_JSON, is_excluded
from verger.shared.schema import Guard, Schema
from verger.shared.visibility import Visibility
from verger.triage.git.objects import GitFile, GitFiles
from verger.triage.git.trees import Trees
from verger.triage.sync.sides import SETUP_FILES, MergeSide, schema_of

_STANDARD = Schema("")


def with_both_sides_privacy(
    trees: Trees, merged: GitFile, sides: Sequence[MergeSide], obsidian: ObsidianSettings
) -> GitFile:
    """The merged settings, changed to hide what a side newly hid, or wrote while it was hidden."""
    schema = schema_of(trees, merged)
    if schema is None:
        return merged
    forbidden, allowed = list(schema.agent_forbidden), list(schema.agent_allowed)
    for side in sides:
        if own := schema_of(trees, side.files.get(VAULT_JSON)):
            was = schema_of(trees, side.base.get(VAULT_JSON)) or _STANDARD
            forbidden += (e for e in own.agent_forbidden if e not in was.agent_forbidden)
            withdrawn = set(was.agent_allowed).difference(own.agent_allowed)
            allowed = [entry for entry in allowed if entry not in withdrawn]

    def exposed(side: MergeSide) -> list[str]:
        now = replace(schema, agent_forbidden=tuple(forbidden), agent_allowed=tuple(allowed))
        visibility = Visibility(Guard.of(now, obsidian), {})
        return [
            path for path in side.written if side.hides(path) and visibility.can_read(path, None)
        ]

    for side in sides:
        if side.guard and (paths := exposed(side)):
            own = side.guard.schema or _STANDARD
            forbidden += (entry for entry in own.agent_forbidden if _covers(entry, paths))
            paths = exposed(side)
            allowed = [e for e in allowed if e in own.agent_allowed or not _covers(e, paths)]
            paths = exposed(side)
            forbidden += (
                each for each in side.guard.obsidian.daily_folders if _covers(each, paths)
            )
    lists = {
        "agentForbidden": (dict.fromkeys(forbidden), schema.agent_forbidden),
        "agentAllowed": (dict.fromkeys(allowed), schema.agent_allowed),
    }
    edits = {name: list(new) for name, (new, old) in lists.items() if set(new) != set(old)}
    if not edits:
        return merged
    fields = json.loads(trees.read(merged)) | edits
    return trees.draft(msgspec.json.format(msgspec.json.encode(fields)) + b"\n", merged.mode)


def settings_agree(trees: Trees, one: GitFile, other: GitFile) -> bool:
    """Whether they differ only in the vault's name and in privacy, which is merged on its own."""
    first, second = schema_of(trees, one), schema_of(trees, other)
    if not (first and second):
        return False
    privacy = {"agent_forbidden": first.agent_forbidden, "agent_allowed": first.agent_allowed}
    return first == replace(second, name=first.name, **privacy)


def stand_in_base(*sides: GitFiles) -> GitFiles:
    """A base for unrelated histories, by which a vault with no notes takes the other's settings."""
    for side in sides:
        if all(path in SETUP_FILES or is_excluded(path) for path in side):
            return {path: side[path] for path in SETUP_FILES if all(path in each for each in sides)}
    return {}


def _covers(entry: str, paths: Sequence[str]) -> bool:
    return any(map(Guard.of(replace(_STANDARD, agent_forbidden=(entry,))).fences, paths))
