"""The binding file. It arrives with a cloned repository, so nothing in it is trusted."""

import json
import re
from pathlib import Path
from typing import Annotated, Any

import msgspec

from verger.shared import limits
from verger.shared.errors import VergerError
from verger.shared.ids import vault_id
from verger.shared.paths import VAULT_JSON
from verger.shared.secrets import redact
from verger.shared.settings import Settings

NAMES = (".verger.json", ".spec-memo.json")
FILE_BYTES = 64 * limits.KB

_PromptSize = Annotated[int, msgspec.Meta(ge=0, le=limits.LARGEST_PROMPT_BYTES)]
_DEFAULTS: dict[str, Any] = {"bootstrap": {"maxBytes": limits.PROMPT_BYTES}}
_OVERRIDABLE = ("bootstrap", "ports", "vaultGit", "telemetry", "ttl", "sync")
_SECRET_KEY = re.compile(
    "token|secret|password|api[_-]?key|auth|private[_-]?key|bearer|credentials", re.IGNORECASE
)


class BindingFile(msgspec.Struct):
    path: Path | None = None
    project_id: str | None = None
    content: dict[str, Any] = {}
    """All that the file says, less any secrets."""
    overrides: dict[str, Any] = {}
    warnings: list[str] = []

    @property
    def config(self) -> dict[str, Any]:
        """The defaults with the overrides applied. Objects merge one level deep."""
        merged = dict(_DEFAULTS)
        for key, value in self.overrides.items():
            both = isinstance(value, dict) and key in merged
            merged[key] = merged[key] | value if both else value
        return merged

    @property
    def max_bytes(self) -> int | None:
        """The size of an agent's index: the one override that takes effect."""
        bootstrap = self.config["bootstrap"]
        size = bootstrap.get("maxBytes") if isinstance(bootstrap, dict) else None
        try:
            return int(msgspec.convert(size, _PromptSize, strict=False))
        except msgspec.ValidationError:
            return None


def find_binding() -> BindingFile:
    """The closest binding file from here up to the repository's root, or else an empty one."""
    settings = Settings.from_env()
    here = Path.cwd()
    for folder in (here, *here.parents):
        files = [folder / name for name in NAMES if (folder / name).is_file()]
        if files and not is_vault_root(folder, settings):
            return read_binding(files[0])
        if is_git_root(folder):
            break
    return BindingFile()


def is_git_root(folder: Path) -> bool:
    # In a worktree or a submodule, .git is a file.
    return (folder / ".git").exists()


def is_vault_root(folder: Path, settings: Settings) -> bool:
    return folder in (settings.vaults, settings.home) or (folder / VAULT_JSON).is_file()


def read_binding(path: Path) -> BindingFile:
    binding = BindingFile(path)
    try:
        content = _without_secrets(_load(path), "", binding.warnings)
    except (OSError, ValueError, RecursionError) as error:
        return BindingFile(path, warnings=[f"{path} is ignored until it is fixed: {error}."])
    binding.content = content
    binding.overrides = {key: content[key] for key in _OVERRIDABLE if key in content}
    id = content.get("projectId")
    try:
        binding.project_id = vault_id(id) if isinstance(id, str) else None
        if binding.project_id is None:
            binding.warnings.append('It has no "projectId" in quotes, so it binds no vault.')
    except VergerError as error:
        binding.warnings.append(error.message)
    if binding.max_bytes is None:
        binding.warnings.append(
            "bootstrap.maxBytes is ignored: "
            f"it must be a whole number up to {limits.LARGEST_PROMPT_BYTES}."
        )
    binding.warnings = [f"{path}: {warning}" for warning in binding.warnings]
    return binding


def _load(path: Path) -> dict[str, Any]:
    if path.stat().st_size > FILE_BYTES:
        raise ValueError(f"it is larger than {FILE_BYTES // limits.KB} KB")
    try:
        content = json.loads(path.read_bytes(), parse_constant=str)
    except json.JSONDecodeError as error:
        raise ValueError(
            f"line {error.lineno}, column {error.colno} is not JSON ({error.msg}). "
            "Write one object, with no comments or trailing commas"
        ) from error
    if not isinstance(content, dict):
        raise ValueError('it must be an object, such as {"projectId": "notes"}')
    return content


def _without_secrets(value: Any, where: str, warnings: list[str]) -> Any:
    if not isinstance(value, dict | list):
        return value
    kept = {}
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        name = f"{where}{key}"
        # An id such as sk-billing-service-api looks like a key, and is none.
        if name != "projectId" and (_SECRET_KEY.search(str(key)) or _holds_secret(key, item)):
            warnings.append(f"{redact(name)} looks like a secret, and is ignored. Remove it.")
        else:
            kept[key] = _without_secrets(item, f"{name}.", warnings)
    return kept if isinstance(value, dict) else list(kept.values())


def _holds_secret(*values: object) -> bool:
    return any(isinstance(value, str) and redact(value) != value for value in values)
