"""Merging `vault.json`, so that no merge opens to agents what either side kept from them."""

import json
from collections.abc import Iterable, Sequence

import msgspec
from msgspec.structs import replace

from verger.shared.obsidian import ObsidianSettings
from verger.shared.paths import VAULT_JSON, is_excluded
from verger.shared.rules import Guard
from verger.shared.schema import Schema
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
    private = schema
    for side in sides:
        private = _with_new_restrictions(trees, private, side)
    for side in sides:
        private = _hiding_written(private, side, obsidian)
    lists = {
        "agentForbidden": (dict.fromkeys(private.agent_forbidden), schema.agent_forbidden),
        "agentAllowed": (dict.fromkeys(private.agent_allowed), schema.agent_allowed),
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


def _with_new_restrictions(trees: Trees, schema: Schema, side: MergeSide) -> Schema:
    """Also forbid what a side has come to forbid, and drop what it no longer allows."""
    own = schema_of(trees, side.files.get(VAULT_JSON))
    if own is None:
        return schema
    was = schema_of(trees, side.base.get(VAULT_JSON)) or _STANDARD
    added = (entry for entry in own.agent_forbidden if entry not in was.agent_forbidden)
    withdrawn = set(was.agent_allowed).difference(own.agent_allowed)
    allowed = tuple(entry for entry in schema.agent_allowed if entry not in withdrawn)
    return replace(_forbidding(schema, added), agent_allowed=allowed)


def _hiding_written(schema: Schema, side: MergeSide, obsidian: ObsidianSettings) -> Schema:
    """Hide what a side wrote in hidden places, by as few of that side's own rules as will do."""

    def exposed(schema: Schema) -> list[str]:
        can_read = Visibility(Guard.of(schema, obsidian), {}).can_read
        return [path for path in side.written if side.hides(path) and can_read(path, None)]

    if not (side.guard and (paths := exposed(schema))):
        return schema
    own = side.guard.schema or _STANDARD
    schema = _forbidding(schema, (each for each in own.agent_forbidden if _covers(each, paths)))
    paths = exposed(schema)
    allowed = (e for e in schema.agent_allowed if e in own.agent_allowed or not _covers(e, paths))
    schema = replace(schema, agent_allowed=tuple(allowed))
    paths, daily = exposed(schema), side.guard.obsidian.daily_folders
    return _forbidding(schema, (folder for folder in daily if _covers(folder, paths)))


def _forbidding(schema: Schema, entries: Iterable[str]) -> Schema:
    return replace(schema, agent_forbidden=(*schema.agent_forbidden, *entries))


def _covers(entry: str, paths: Sequence[str]) -> bool:
    return any(map(Guard.of(replace(_STANDARD, agent_forbidden=(entry,))).forbids, paths))
