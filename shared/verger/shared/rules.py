"""The rules in force in a vault: its schema, Obsidian's settings, and what binds agents."""

from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path

import msgspec
from msgspec.structs import replace

from verger.shared import limits
from verger.shared.errors import Code, VergerError
from verger.shared.obsidian import NO_OBSIDIAN, ObsidianSettings, read_settings
from verger.shared.paths import CONVENTIONS, GLOSSARY, VAULT_JSON
from verger.shared.schema import Schema, fold_case, parse_schema, path_pattern


class Guard(msgspec.Struct, frozen=True):
    """The settings that bind agents, which outlive a malformed `vault.json`.

    To learn what agents may do with a file, ask a `Visibility`, which applies all the rules.
    """

    forbidden: tuple[str, ...] = ()
    immutable: tuple[str, ...] = ()
    allowed: tuple[str, ...] = ()
    obsidian: ObsidianSettings = NO_OBSIDIAN
    schema: Schema | None = None
    """The schema that these came from. Release 0.1.0 did not keep it."""

    @classmethod
    def of(cls, schema: Schema, obsidian: ObsidianSettings = NO_OBSIDIAN) -> "Guard":
        return cls(
            tuple(map(path_pattern, schema.agent_forbidden)),
            tuple(fold_case(name) for name, kind in schema.types.items() if kind.immutable),
            tuple(map(path_pattern, schema.agent_allowed)),
            obsidian,
            schema,
        )

    def allows(self, path: str, within: str = "") -> bool:
        """Whether `agentAllowed` covers a path, by a pattern or an entry at or under `within`."""
        path, within = fold_case(path), fold_case(within)
        entries = (each for each in self.allowed if "*" in each or each.startswith(within))
        return any(_covers(entry, path) for entry in entries)

    def forbids(self, path: str) -> bool:
        """Whether `agentForbidden` covers a path."""
        path = fold_case(path)
        return any(_covers(entry, path) for entry in self.forbidden)

    def hides(self, path: str) -> bool:
        """`forbids`, except for the two files that are written for agents to read."""
        return self.forbids(path) and fold_case(path) not in (CONVENTIONS, GLOSSARY)

    def is_immutable(self, type_name: str | None) -> bool:
        return type_name is not None and fold_case(type_name) in self.immutable


class Rules(msgspec.Struct, frozen=True):
    """What is in force. With no `guard`, agents are refused; with no `warning`, all is well."""

    schema: Schema
    guard: Guard | None
    warning: str | None = None
    obsidian: ObsidianSettings = NO_OBSIDIAN

    @property
    def agent_schema(self) -> Schema:
        """The schema that agents go by: while vault.json is malformed, the last good one."""
        return (self.guard and self.guard.schema) or self.schema


def load_rules(root: Path, name: str, last_good: Guard | None) -> Rules:
    """Read a vault's `vault.json` and Obsidian's settings from disk.

    If it is malformed, there is a warning and the default schema stands. Agents keep `last_good`,
    and the inbox and the Log keep their names, so that no proposal is taken for a filed note.
    Raises UNAVAILABLE if it is gone or unreadable.
    """
    try:
        with (root / VAULT_JSON).open("rb") as file:
            data = file.read(limits.NOTE_BYTES)
    except OSError as error:
        raise VergerError(
            Code.UNAVAILABLE,
            f"Vault '{name}' is unavailable: its {VAULT_JSON} cannot be read ({error.strerror}). "
            "Check that the folder is mounted, or restore the file.",
        ) from None
    obsidian = read_settings(root, last_good.obsidian if last_good else NO_OBSIDIAN)
    try:
        return _parse_rules(data, name, obsidian)
    except VergerError as error:
        agents = "agents keep the last good settings" if last_good else "agents are refused"
        warning = f"{error.message} Until {VAULT_JSON} is fixed the defaults stand, and {agents}."
        last = (last_good and last_good.schema) or Schema(name)
        schema = Schema(name, last.inbox_dir, last.append_section)
        return Rules(schema, last_good and replace(last_good, obsidian=obsidian), warning, obsidian)


@lru_cache(maxsize=1024)
def _parse_rules(data: bytes, name: str, obsidian: ObsidianSettings) -> Rules:
    """Cached by content, not by time of change, so that no edit can be missed."""
    schema = parse_schema(data, name)
    return Rules(schema, Guard.of(schema, obsidian), None, obsidian)


def _covers(entry: str, path: str) -> bool:
    if path.startswith(entry) and (path[len(entry) :] == ".md" or f"{path}/"[len(entry)] == "/"):
        return True
    # People write patterns here, and a pattern that matched nothing would leak in silence.
    return "*" in entry and any(
        fnmatchcase(path, pattern + tail)
        for pattern in (entry, entry.removeprefix("**/"))
        for tail in ("", ".md", "/*")
    )
