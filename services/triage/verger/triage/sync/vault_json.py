"""Merging `vault.json`, so that no merge opens to agents what either side kept from them."""

import json
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from verger.shared.errors import VergerError
from verger.shared.paths import CONVENTIONS, VAULT_JSON, is_excluded
from verger.shared.schema import Guard, Schema, parse_schema
from verger.triage.git.objects import GitFile, GitFiles
from verger.triage.git.trees import Trees, changed

_SETUP = (VAULT_JSON, CONVENTIONS)
_STANDARD = Schema("")


class VaultJson:
    def __init__(self, trees: Trees) -> None:
        self._trees = trees

    def schema(self, file: GitFile | None) -> Schema | None:
        """None if it is absent or malformed."""
        with suppress(VergerError):
            if file and file.is_plain:
                return parse_schema(self._trees.read(file), "vault")
        return None

    def forbidden_to_keep(self, base: GitFiles, side: GitFiles) -> list[str]:
        """A side's `agentForbidden` entries that it added, or that cover a file that it wrote."""
        if not (schema := self.schema(side.get(VAULT_JSON))):
            return []
        was = self.schema(base.get(VAULT_JSON)) or _STANDARD
        written = [p for p, file in changed(base, side).items() if file and p not in _SETUP]
        return [
            entry
            for entry in schema.agent_forbidden
            if entry not in was.agent_forbidden
            or any(map(Guard.of(replace(schema, agent_forbidden=(entry,))).fences, written))
        ]

    def with_forbidden(self, file: GitFile, entries: list[str]) -> GitFile:
        """The same settings, with these entries in `agentForbidden` too."""
        schema = self.schema(file)
        if not schema or set(entries) <= set(schema.agent_forbidden):
            return file
        fields = json.loads(self._trees.read(file))
        fields["agentForbidden"] = list(dict.fromkeys([*schema.agent_forbidden, *entries]))
        return self._trees.draft(
            msgspec.json.format(msgspec.json.encode(fields)) + b"\n", file.mode
        )

    def agree(self, one: GitFile, other: GitFile) -> bool:
        """Names always differ between vaults made apart, and fences are merged on their own."""
        first, second = self.schema(one), self.schema(other)
        if not (first and second):
            return False
        return first == replace(second, name=first.name, agent_forbidden=first.agent_forbidden)


def stand_in_base(*sides: GitFiles) -> GitFiles:
    """With no common history, a vault that holds nothing yet gives way to the other's settings."""
    for side in sides:
        if all(path in _SETUP or is_excluded(path) for path in side):
            return {path: side[path] for path in _SETUP if all(path in each for each in sides)}
    return {}
