"""What `vault.json` says, and how it is read: the types of note, their folders and other keys."""

import json
import re
import unicodedata
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from verger.shared.errors import Code, VergerError
from verger.shared.paths import CONVENTIONS, GLOSSARY, VAULT_JSON, clean_path

_BREAKS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


class NoteType(msgspec.Struct, frozen=True, rename="camel", omit_defaults=True):
    """`folder` is None for a type that stays in the inbox; `status`, for one that has none."""

    folder: str | None
    date_prefixed: bool = False
    immutable: bool = False
    status: tuple[str, ...] | None = None
    extra_required_frontmatter: tuple[str, ...] = ()
    color: str | None = None


_STANDARD_TYPES = {
    "person": NoteType("people"),
    "org": NoteType("orgs"),
    "project": NoteType("projects", status=("active", "paused", "done", "dropped")),
    "system": NoteType("systems", status=("production", "active", "deprecated")),
    "decision": NoteType(
        "decisions",
        date_prefixed=True,
        immutable=True,
        status=("proposed", "accepted", "superseded"),
        extra_required_frontmatter=("date",),
    ),
    "meeting": NoteType("meetings", date_prefixed=True, extra_required_frontmatter=("date",)),
    "lesson": NoteType("lessons"),
    "glossary": NoteType(None),
}
_MEMO_STATUS = [
    *("proposed", "active", "accepted", "paused"),
    *("done", "shipped", "completed", "superseded", "archived"),
]

AUTO = "auto"
"""Stands where a preset's name would, and asks for a schema fitted to the folder's notes."""

# Each preset is a set of overrides, as `resolve_schema` takes them.
PRESETS: dict[str, dict[str, Any]] = {
    "standard": {},
    "minimal": {"types": {"note": {"folder": "notes"}}},
    "memo": {
        "types": {
            kind: {"folder": f"{kind}s", "status": _MEMO_STATUS}
            for kind in ("trap", "decision", "spec", "plan")
        }
    },
}


_WRITTEN_ONLY_IF_SET = ("naming", "checkPaths", "agentAllowed", "agentInstructions")


class Schema(msgspec.Struct, frozen=True, rename="camel"):
    """A resolved `vault.json`. `Schema(name)` is the standard one."""

    name: str
    inbox_dir: str = "inbox"
    append_section: str = "Log"
    agent_forbidden: tuple[str, ...] = ("daily", CONVENTIONS, VAULT_JSON, GLOSSARY)
    required_frontmatter: tuple[str, ...] = ("type", "updated", "source")
    types: dict[str, NoteType] = msgspec.field(default_factory=_STANDARD_TYPES.copy)
    naming: Literal["kebab", "free"] = "kebab"
    check_paths: bool = True
    """Whether a note gets a warning for a name or a folder that Verger would not have given it."""
    agent_allowed: tuple[str, ...] = ()
    """Paths that are private by default, and that agents may see all the same."""
    agent_instructions: str = ""
    """The owner's own words, for the agents' prompt."""

    def in_inbox(self, path: str) -> bool:
        return path.startswith(f"{self.inbox_dir}/")

    def note_type(self, name: str) -> NoteType:
        """The type of that name. Raises INVALID, listing the types that the vault has."""
        if name not in self.types:
            raise VergerError(Code.INVALID, self.unknown_type(name))
        return self.types[name]

    def unknown_type(self, name: str) -> str:
        return f"Unknown type '{name[:80]}': use one of {', '.join(self.types)}."

    def folder_for(self, type_name: str) -> str:
        """Where a person's note of this type goes: its folder, or the inbox if it has none."""
        return self.note_type(type_name).folder or self.inbox_dir

    def to_json(self) -> bytes:
        """The bytes of a `vault.json` for this schema."""
        return msgspec.json.format(msgspec.json.encode(self.to_settings())) + b"\n"

    def to_settings(self) -> dict[str, Any]:
        """The keys of its `vault.json`: the standard ones always, and the others if set."""
        fields, defaults = msgspec.to_builtins(self), msgspec.to_builtins(Schema(self.name))
        return {
            key: value
            for key, value in fields.items()
            if key not in _WRITTEN_ONLY_IF_SET or value != defaults[key]
        }


def is_one_line(text: str) -> bool:
    """Whether a text can be a name in the schema, such as a type's or a status."""
    return bool(text.strip()) and not _BREAKS.search(text)


def resolve_schema(overrides: dict[str, Any] | str | None, name: str) -> Schema:
    """The defaults with overrides, or a preset's, laid over them. Raises INVALID naming the key."""
    if isinstance(overrides, str):
        if overrides not in PRESETS:
            raise _invalid(
                "preset", f"'{overrides[:80]}' is not one of {', '.join([AUTO, *PRESETS])}"
            )
        overrides = PRESETS[overrides]
    fields = {"name": name, **_given(overrides or {})}
    if isinstance(naming := fields.get("naming"), str):
        fields["naming"] = naming.lower()
        if naming.lower() not in ("kebab", "free"):
            raise _invalid("naming", f'use "kebab" or "free", not {naming[:80]!r}')
    if isinstance(types := fields.pop("types", None), dict):
        fields["types"] = {kind.strip(): _note_type(kind, value) for kind, value in types.items()}
    elif types is not None:
        raise _invalid("types", "expected an object that maps each type's name to its settings")
    return _checked(_convert(fields, Schema, ""))


def parse_schema(data: bytes, name: str) -> Schema:
    """Read the bytes of a `vault.json`. Raises INVALID naming the cause and its position."""
    try:
        overrides = json.loads(data, object_pairs_hook=_without_repeats)
        # JSON can spell half of a surrogate pair, which could be neither stored nor sent on.
        msgspec.json.encode(overrides)
    except (ValueError, RecursionError) as error:
        raise VergerError(
            Code.INVALID,
            f"{VAULT_JSON} is not valid JSON: {error}. Check for a trailing comma or a comment.",
        ) from None
    if not isinstance(overrides, dict):
        raise VergerError(Code.INVALID, f"{VAULT_JSON} must hold an object, such as {{}}.")
    return resolve_schema(overrides, name)


def fold_case(text: str) -> str:
    """A path or a type's name, in a form that is the same for every case and Unicode spelling."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).casefold())


def path_pattern(entry: str) -> str:
    """An entry of `agentForbidden` or `agentAllowed`, in the form in which it is matched."""
    parts = fold_case(entry).replace("\\", "/").split("/")
    return "/".join(part for part in parts if part not in ("", ".")) or "*"


def _invalid(key: str, reason: str) -> VergerError:
    return VergerError(Code.INVALID, f"The schema's {key} is invalid: {reason.rstrip('.')}.")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if fields.setdefault(key, value) != value:
            raise ValueError(f"the key {key!r} is given twice")
    return fields


def _given(fields: dict[str, Any]) -> dict[str, Any]:
    """The settings less those that are null, and less the stray spaces around their words."""

    def trim(value: Any) -> Any:
        return value.strip() if isinstance(value, str) else value

    return {
        key: list(map(trim, value)) if isinstance(value, list) else trim(value)
        for key, value in fields.items()
        if value is not None
    }


def _convert(fields: dict[str, Any], struct: type[Any], prefix: str) -> Any:
    known = {key.lower(): key for key in struct.__struct_encode_fields__}
    for key in fields:
        # Ignoring `agent_forbidden` as unknown would open what its author meant to close.
        if (meant := known.get(re.sub(r"[-_ ]", "", key).lower(), key)) != key:
            raise _invalid(prefix + key, f"spell it '{meant}'")
    try:
        return msgspec.convert(fields, struct)
    except msgspec.ValidationError as error:
        reason, _, key = str(error).partition(" - at `$.")
        raise _invalid(prefix + key.rstrip("`"), reason) from None


def _note_type(name: str, fields: object) -> NoteType:
    if not isinstance(fields, dict):
        raise _invalid(f"types.{name}", 'expected an object, such as {"folder": "notes"}')
    kind: NoteType = _convert({"folder": None, **_given(fields)}, NoteType, f"types.{name}.")
    if kind.folder is None:
        return kind
    return replace(kind, folder=_folder(f"types.{name}.folder", kind.folder))


def _folder(key: str, text: str) -> str:
    try:
        return clean_path(text)
    except VergerError as error:
        raise _invalid(key, error.message[0].lower() + error.message[1:]) from None


def _checked(schema: Schema) -> Schema:
    schema = replace(
        schema,
        inbox_dir=_folder("inboxDir", schema.inbox_dir),
        append_section=schema.append_section.strip("# "),
    )
    if not schema.types:
        raise _invalid("types", "a vault needs at least one type")
    words = {
        "name": [schema.name],
        "appendSection": [schema.append_section],
        "requiredFrontmatter": schema.required_frontmatter,
        "types": schema.types,
    }
    for name, kind in schema.types.items():
        words[f"types.{name}.status"] = kind.status or ()
        words[f"types.{name}.extraRequiredFrontmatter"] = kind.extra_required_frontmatter
        if kind.folder and schema.in_inbox(f"{kind.folder}/"):
            raise _invalid(f"types.{name}.folder", "it lies in the inbox; use null for that")
    for key, texts in words.items():
        if not all(map(is_one_line, texts)):
            raise _invalid(key, "expected text on one line, and not empty")
    paths = {"agentForbidden": schema.agent_forbidden, "agentAllowed": schema.agent_allowed}
    for key, entries in paths.items():
        for entry in entries:
            if not entry.strip() or ".." in path_pattern(entry).split("/"):
                raise _invalid(key, f"{entry!r} is not a path inside the vault")
    return schema
