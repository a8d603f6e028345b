"""Unpacking an uploaded export into a scratch folder. Everything here blocks."""

import json
import posixpath
import re
import shutil
import stat
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from verger.shared import limits
from verger.shared.errors import Code, VergerError
from verger.shared.messages.imports import ImportProgress
from verger.shared.messages.reads import Skipped
from verger.shared.paths import (
    CONVENTIONS,
    VAULT_JSON,
    caseless,
    clean_path,
    is_excluded,
    is_markdown,
    leads_out,
)
from verger.shared.private_names import is_private_folder
from verger.shared.schema import parse_schema

CONVERSATIONS = re.compile(r"(?:.*/)?conversations(?:-\d+)?\.json")

# Notion, Claude and OpenAI's privacy portal put the parts of an export in zips inside the zip.
_PART = re.compile(
    r"(?:.*/)?(?:Export(?:Block)?-.*|.*-Part-\d+|conversations-\d+"
    r"|(?:Conversations|Files|Dall-E)_.*-\d{4})\.zip"
)
_CLUTTER = re.compile(r"(?:^|/)(?:__MACOSX/|\.DS_Store$|Thumbs\.db$)")
_DAILY_NOTES = ".obsidian/daily-notes.json"
_ENCRYPTED, _UTF8_NAMES = 0x1, 0x800
_ALWAYS_ALLOWED_BYTES = 256 * limits.MB


@dataclass
class Export:
    """The files of an export, which lie under `root`, and those that were left out of it."""

    root: Path
    paths: list[str] = field(default_factory=list)
    left_out: list[Skipped] = field(default_factory=list)
    forbidden: tuple[str, ...] = ()
    daily_folders: tuple[str, ...] = ()
    """These two are what the export's own vault.json and Obsidian settings hide from agents."""

    def __post_init__(self) -> None:
        self.root.mkdir(parents=True)

    def new_file(self, path: str) -> Path:
        """Make the folders for a file that is about to be written, and list it."""
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        self.paths.append(path)
        return self.root / path

    def leave_out(self, path: str, reason: str) -> None:
        if not self.left_out or self.left_out[-1].path != path:
            self.left_out.append(Skipped(path, reason))


def unpack(upload: Path, name: str | None, root: Path, progress: ImportProgress) -> Export:
    """Unpack a zip, or take a lone file. Refuses an unsafe zip before it unpacks any of it."""
    export = Export(root)
    with upload.open("rb") as file:
        head = file.read(limits.KB)
    if name and is_markdown(name):
        shutil.copyfile(upload, export.new_file(clean_path(name)))
    elif head.startswith(b"PK"):
        _Unzipper(export, upload.stat().st_size, progress).unzip(upload, is_part=False)
    elif head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"["):
        shutil.copyfile(upload, export.new_file("conversations.json"))
    else:
        raise _invalid("Send a zip, or the conversations.json of a ChatGPT or Claude export.")
    return export


class _Unzipper:
    """Counts the files and bytes of a zip and its parts together."""

    def __init__(self, export: Export, upload_bytes: int, progress: ImportProgress) -> None:
        self._export, self._progress = export, progress
        self._bytes = 0
        self._most_bytes = min(
            limits.IMPORT_UNPACKED_BYTES,
            max(_ALWAYS_ALLOWED_BYTES, upload_bytes * limits.IMPORT_EXPANSION),
        )

    def unzip(self, file: Path, *, is_part: bool) -> None:
        try:
            with ZipFile(file) as archive:
                members = [(_name(member), member) for member in archive.infolist()]
                for name, member in members:
                    self._check(archive, name, member)
                top = _vault_folder([name for name, _ in members])
                for name, member in members:
                    if _PART.fullmatch(name) and not is_part:
                        part = _extract(archive, member, self._export.root.with_name("part.zip"))
                        self.unzip(part, is_part=True)
                    elif not name.endswith("/") and not _CLUTTER.search(name):
                        self._add(archive, name.removeprefix(top), member)
                    self._progress.done += 1
        except (BadZipFile, EOFError, ValueError, NotImplementedError, zlib.error) as error:
            raise _invalid(f"The zip is damaged ({error}). Download it again.") from error

    def _check(self, archive: ZipFile, name: str, member: ZipInfo) -> None:
        # Only for these two methods does zipfile bound the memory that one read takes.
        if member.flag_bits & _ENCRYPTED or member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise _invalid("The zip has a password or an unusual compression. Zip it plainly.")
        if leads_out(name) or (_is_link(member) and leads_out(_link_target(archive, name, member))):
            raise VergerError(
                Code.OUTSIDE_VAULT,
                f"Nothing was imported: {name[:200]!r} leads out of the zip. Remove it from there.",
            )
        # zipfile never yields more than the size that a member declares.
        self._bytes += member.file_size
        self._progress.total += 1
        if self._progress.total > limits.IMPORT_FILES or self._bytes > self._most_bytes:
            raise VergerError(
                Code.TOO_LARGE,
                f"Nothing was imported: this zip may unpack to {limits.IMPORT_FILES:,} files and "
                f"{self._most_bytes // limits.MB:,} MB, and holds more. Import it in parts.",
            )

    def _add(self, archive: ZipFile, name: str, member: ZipInfo) -> None:
        export = self._export
        if name in (VAULT_JSON, _DAILY_NOTES):
            with archive.open(member) as file:
                _read_settings(export, name, file.read(limits.NOTE_BYTES))
        try:
            path = clean_path(name)
            if caseless(path) in (VAULT_JSON, CONVENTIONS):
                export.leave_out(path, "An import does not change the vault's settings.")
            elif _is_link(member):
                export.leave_out(path, "It is a symlink.")
            elif (export.root / path).exists():
                raise FileExistsError
            else:
                _extract(archive, member, export.new_file(path))
        except (FileExistsError, NotADirectoryError):
            export.leave_out(name, "Another file in the zip has the same path.")
        except VergerError as error:
            # A dot-folder is listed once, however many files it holds.
            parts = [part for part in name.split("/") if part not in ("", ".")]
            end = next((at for at, part in enumerate(parts, 1) if is_excluded(part)), None)
            export.leave_out("/".join(parts[:end]), error.message)


def _vault_folder(names: list[str]) -> str:
    """The one folder in a zip, with its slash, if it is a vault. Its contents are then imported."""
    tops = {name.partition("/")[0] for name in names if not _CLUTTER.search(name)}
    top = f"{tops.pop()}/" if len(tops) == 1 else ""
    is_vault = any(name.startswith((top + VAULT_JSON, f"{top}.obsidian/")) for name in names)
    return top if is_vault and not is_private_folder(top) else ""


def _read_settings(export: Export, name: str, data: bytes) -> None:
    """Note the paths that a settings file hides. One that cannot be read hides none."""
    with suppress(VergerError, ValueError, LookupError, TypeError):
        if name == _DAILY_NOTES:
            export.daily_folders = (clean_path(str(json.loads(data)["folder"]).strip("/")),)
        else:
            export.forbidden = parse_schema(data, "import").agent_forbidden


def _extract(archive: ZipFile, member: ZipInfo, target: Path) -> Path:
    with archive.open(member) as source, target.open("wb") as file:
        shutil.copyfileobj(source, file)
    return target


def _name(member: ZipInfo) -> str:
    """The member's path. macOS writes UTF-8 without saying so, and Windows may use backslashes."""
    name = member.filename
    if not member.flag_bits & _UTF8_NAMES:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return name.replace("\\", "/")


def _is_link(member: ZipInfo) -> bool:
    return stat.S_ISLNK(member.external_attr >> 16)


def _link_target(archive: ZipFile, name: str, member: ZipInfo) -> str:
    with archive.open(member) as link:
        target = link.read(limits.PATH_BYTES).decode(errors="replace")
    return posixpath.normpath(posixpath.join(posixpath.dirname(name), target))


def _invalid(reason: str) -> VergerError:
    return VergerError(Code.INVALID, f"Nothing was imported. {reason}")
