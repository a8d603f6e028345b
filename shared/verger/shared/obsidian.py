"""Reads the settings in a vault's `.obsidian` folder that say what its files are for."""

import json
import os
import posixpath
import re
from functools import lru_cache
from pathlib import Path
from typing import Any

from msgspec import Struct

from verger.shared import limits
from verger.shared.paths import caseless, is_misnamed

_FOLDER = ".obsidian"
_APP = "app.json"
_DAILY_NOTES = "daily-notes.json"
_TEMPLATES = "templates.json"
_PERIODIC_NOTES = "plugins/periodic-notes/data.json"
_TEMPLATER = "plugins/templater-obsidian/data.json"
_FILES = (_APP, _DAILY_NOTES, _TEMPLATES, _PERIODIC_NOTES, _TEMPLATER)
_PERIODS = ("daily", "weekly", "monthly", "quarterly", "yearly")


class ObsidianSettings(Struct, frozen=True, omit_defaults=True):
    """Paths are vault-relative. The vault's root is never a template or daily folder."""

    present: bool = False
    """Whether the vault has an `.obsidian` folder."""
    template_folders: tuple[str, ...] = ()
    template_files: tuple[str, ...] = ()
    """The templates of daily and other periodic notes, which may lie anywhere."""
    daily_folders: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()
    """Obsidian's "Excluded files": each the start of a path, or a `/regular expression/`."""
    attachment_folder: str = ""
    """Empty for the root. `./` stands for the note's own folder, and `./x` for one under it."""

    def is_template(self, path: str) -> bool:
        if not (self.template_folders or self.template_files):
            return False
        path = caseless(path)
        return path in map(caseless, self.template_files) or any(
            path.startswith(f"{caseless(folder)}/") for folder in self.template_folders
        )

    def is_excluded(self, path: str) -> bool:
        return any(_exclusion(each).search(path) for each in self.excluded)

    def attachment_folder_for(self, note_path: str) -> str:
        """The folder in which Obsidian would put a file that is added to this note."""
        if self.attachment_folder.startswith("./"):
            return _clean(f"{posixpath.dirname(note_path)}/{self.attachment_folder}")
        return _clean(self.attachment_folder)


NO_OBSIDIAN = ObsidianSettings()


def settings_files(root: Path) -> list[str]:
    """The files that `read_settings` reads: none, if there is no `.obsidian`. Reads the disk."""
    folder = f"{root}/{_FOLDER}"
    return [f"{folder}/{name}" for name in _FILES] if os.path.isdir(folder) else []


def read_settings(root: Path, last_good: ObsidianSettings = NO_OBSIDIAN) -> ObsidianSettings:
    """Read a vault's settings from the disk. Never fails.

    While a file is damaged or half written, the folders of `last_good` still count.
    """
    files = settings_files(root)
    return _parse(tuple(map(_read, files)), last_good) if files else NO_OBSIDIAN


def _read(file: str) -> bytes:
    """The file's bytes: an empty object if it is absent, and none if it cannot be read."""
    if not os.path.isfile(file):
        return b"{}"
    try:
        with open(file, "rb") as stream:
            return stream.read(limits.NOTE_BYTES)
    except OSError:
        return b""


@lru_cache(maxsize=64)
def _parse(contents: tuple[bytes, ...], last_good: ObsidianSettings) -> ObsidianSettings:
    decoded = list(map(_decode, contents))
    kept = last_good if None in decoded else NO_OBSIDIAN
    app, daily, templates, periodic, templater = (each or {} for each in decoded)
    periods = [daily, *(each for name in _PERIODS if isinstance(each := periodic.get(name), dict))]
    filters = app.get("userIgnoreFilters")
    return ObsidianSettings(
        present=True,
        template_folders=_paths(
            templates.get("folder"), templater.get("templates_folder"), *kept.template_folders
        ),
        template_files=tuple(
            f"{path.removesuffix('.md')}.md"
            for path in _paths(*(each.get("template") for each in periods), *kept.template_files)
        ),
        daily_folders=_paths(*(each.get("folder") for each in periods), *kept.daily_folders),
        excluded=tuple(filter(None, map(_text, filters))) if isinstance(filters, list) else (),
        attachment_folder=_text(app.get("attachmentFolderPath")),
    )


def _decode(data: bytes) -> dict[str, Any] | None:
    try:
        settings = json.loads(data)
    except (ValueError, RecursionError):
        return None
    return settings if isinstance(settings, dict) else None


def _text(value: object) -> str:
    return value.strip() if isinstance(value, str) and not is_misnamed(value) else ""


def _paths(*values: object) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, (_clean(_text(value)) for value in values))))


def _clean(path: str) -> str:
    parts = path.replace("\\", "/").split("/")
    return "/".join(part for part in parts if part not in ("", ".", ".."))


@lru_cache(maxsize=256)
def _exclusion(entry: str) -> re.Pattern[str]:
    is_pattern = len(entry) > 2 and entry[0] == entry[-1] == "/"
    try:
        return re.compile(entry[1:-1] if is_pattern else f"^{re.escape(entry)}", re.IGNORECASE)
    except re.error:
        return re.compile("(?!)")
