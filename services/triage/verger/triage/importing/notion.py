"""Converting a Notion export in its "Markdown & CSV" format. Everything here blocks.

Notion ends each name with the page's id. A database is a CSV file beside a folder that holds a
page for each row, and each such page repeats its row under its title.
"""

import csv
import posixpath
import re
from collections import defaultdict
from contextlib import suppress
from datetime import datetime
from itertools import zip_longest
from urllib.parse import quote, unquote

from verger.shared import limits
from verger.shared.notes import frontmatter
from verger.shared.notes.links import Link, rewrite_links
from verger.shared.notes.markdown import decode_note, mask_code, splice
from verger.shared.notes.relink import relative
from verger.shared.notes.values import Value
from verger.shared.paths import is_markdown
from verger.triage.importing.archive import Export
from verger.triage.importing.naming import UniquePaths, safe_name

_ID = re.compile(r"(?:^| )([0-9a-f]{32})(?:_all)?(?=(?:\.\w+)?$)")
_WRAPPER = re.compile(r"\A(?:Export[\w-]*-[0-9a-f-]{36}[\w-]*/)+")
_WEB_ADDRESS = r"https://(?:[\w-]+\.)?notion\.(?:so|site|com)/[^\s()]*?([0-9a-f]{32})[^\s(),]*"
_WEB_LINK = re.compile(rf"(?<=\]\(){_WEB_ADDRESS}(?=\))")
_RELATED = re.compile(rf"(?:%20|\b)([0-9a-f]{{32}})\.md\b|{_WEB_ADDRESS}")
_TITLE = re.compile(r"\ufeff?# *(.*?) *\r?$\s*", re.MULTILINE)
_TIME_FORMATS = {"%B %d, %Y": "%Y-%m-%d", "%B %d, %Y %I:%M %p": "%Y-%m-%dT%H:%M"}

Row = dict[str, str]


def is_notion(export: Export) -> bool:
    return any(_id(path) and path.endswith((".md", ".csv")) for path in export.paths)


def convert_notion(export: Export, converted: Export) -> None:
    """Move the export's files into `converted`, without ids, and with rows as properties."""
    _Converter(export, converted).run()


class _Converter:
    def __init__(self, export: Export, converted: Export) -> None:
        self._export, self._converted = export, converted
        self._unique = UniquePaths()
        self._stems: dict[str, str] = {}
        """The new path of each page, database or folder, by its old path less the suffix."""
        self._paths: dict[str, str] = {}
        self._by_id: dict[str, str] = {}
        self._pages_in: defaultdict[str, list[str]] = defaultdict(list)
        self._databases: dict[str, str] = {}
        """The CSV to read for each database note. `_all.csv` has the rows that a view hides."""
        self._by_short_id = dict(map(_short_folder, filter(_id, export.paths)))
        """The old path, less the suffix, of the page that such a folder belongs to."""
        for path in sorted(export.paths):
            self._name(path)

    def run(self) -> None:
        rows: dict[str, Row] = {}
        for note, file in self._databases.items():
            rows |= self._convert_database(note, file)
        for path, new in self._paths.items():
            if new in self._databases and not is_markdown(path):
                continue
            if text := self._read_page(path):
                text = self._relinked(self._with_properties(text, rows.get(path, {})), path)
                self._converted.new_file(new).write_bytes(text.encode())
            else:
                (self._export.root / path).rename(self._converted.new_file(new))

    def _name(self, path: str) -> None:
        stem, suffix = posixpath.splitext(path)
        id = _id(path)
        if suffix == ".md" or (id and suffix == ".csv"):
            new = self._new_stem(stem if suffix == ".md" else stem.removesuffix("_all"), suffix)
            new = self._paths[path] = f"{new}.md"
            if suffix == ".csv":
                self._databases[new] = path
            else:
                self._pages_in[posixpath.dirname(new)].append(path)
            if id:
                self._by_id[id] = new
        else:
            folder, name = posixpath.split(stem)
            self._paths[path] = self._unique.take(self._new_folder(folder), name, suffix)

    def _new_stem(self, stem: str, suffix: str) -> str:
        """A page and a database may have one id, and then need a note each."""
        if suffix == ".csv" and f"{stem}.md" in self._export.paths:
            stem = f"{stem}/Table"
        if stem not in self._stems:
            folder, name = posixpath.split(stem)
            name = safe_name(_ID.sub("", name))
            self._stems[stem] = self._unique.take(self._new_folder(folder), name, ".md")[:-3]
        return self._stems[stem]

    def _new_folder(self, folder: str) -> str:
        """A folder with an id belongs to the page with that id. Newer exports give it none."""
        if not _WRAPPER.sub("", f"{folder}/").strip("/"):
            return ""
        folder = self._by_short_id.get(folder, folder)
        if _id(folder):
            return self._new_stem(folder, ".md")
        parent, name = posixpath.split(folder)
        return posixpath.join(self._new_folder(parent), safe_name(name))

    def _convert_database(self, note: str, file: str) -> dict[str, Row]:
        """Write a note that lists the rows, and one for each row that has no page.

        Returns the row of each page.
        """
        stem = posixpath.splitext(file)[0].removesuffix("_all")
        name = _ID.sub("", posixpath.basename(stem))
        folders = [
            self._new_folder(stem),
            self._new_folder(posixpath.join(posixpath.dirname(stem), name)),
        ]
        folder = next((each for each in folders if each in self._pages_in), folders[0])
        by_title: defaultdict[str, list[str]] = defaultdict(list)
        for page in self._pages_in[folder]:
            heading = _TITLE.match(self._read_page(page) or "")
            by_title[heading[1] if heading else ""].append(page)
        rows, members = {}, [self._paths[page] for page in self._pages_in[folder]]
        for title, row in self._read_rows(file, by_title.keys() - {""}):
            if pages := by_title[title]:
                page = max(pages, key=lambda page: self._lines_shared(page, row))
                pages.remove(page)
                rows[page] = row
            else:
                members.append(self._unique.take(folder, safe_name(title), ".md"))
                text = self._with_properties(f"# {title}\n", row)
                self._converted.new_file(members[-1]).write_bytes(text.encode())
        lines = "".join(f"- {_wikilink(path)}\n" for path in members)
        self._converted.new_file(note).write_bytes(f"# {name}\n\n{lines}".encode())
        return rows

    def _read_rows(self, file: str, titles: set[str]) -> list[tuple[str, Row]]:
        """Each row's title, and its other cells that are not empty. `titles` are its pages'."""
        csv.field_size_limit(limits.IMPORT_BYTES // 2)
        with (self._export.root / file).open(encoding="utf-8-sig", errors="replace") as stream:
            heads, *rows = [cells for cells in csv.reader(stream) if cells] or [[]]
        # A view may put any column first.
        matches = [len(titles.intersection(column)) for column in zip_longest(*rows)] or [0]
        at = matches.index(max(matches))
        return [
            (
                " ".join("".join(cells[at : at + 1]).split()) or "Untitled",
                {
                    key: cell
                    for column, (key, cell) in enumerate(zip(heads, cells, strict=False))
                    if column != at and key.strip() and cell
                },
            )
            for cells in rows
        ]

    def _lines_shared(self, page: str, row: Row) -> int:
        text = self._read_page(page) or ""
        return sum(f"{key}: {value}" in text for key, value in row.items())

    def _with_properties(self, text: str, row: Row) -> str:
        """Put a row in the frontmatter, in place of the lines that repeat it under the title."""
        if not row:
            return text
        title = _TITLE.match(text)
        head, body = text[: title.end() if title else 0], text[title.end() if title else 0 :]
        repeats = "|".join(
            # A relation's paths start from the page there, and from the CSV here.
            re.escape(f"{key}: ") + (".*" if _RELATED.search(value) else re.escape(value))
            for key, value in row.items()
        )
        other = "|".join(re.escape(f"{key}: ") for key in row)
        kept = []
        while line := re.match(rf"(?:{repeats}) *\r?(?:\n|\Z)|((?:{other}).*\n?)", body):
            kept.append(line[1] or "")
            body = body[line.end() :]
        values = {" ".join(key.split()): self._value(key, value) for key, value in row.items()}
        return frontmatter.edit("", values) + head + ("".join(kept) + body).lstrip("\r\n")

    def _value(self, key: str, cell: str) -> Value:
        ids = [local or web for local, web in _RELATED.findall(cell)]
        if ids and all(id in self._by_id for id in ids):
            return [_wikilink(self._by_id[id]) for id in ids]
        if key.lower() == "tags":
            return ["-".join(tag.split()) for tag in cell.split(",")]
        for written, iso in _TIME_FORMATS.items():
            with suppress(ValueError):
                return datetime.strptime(cell, written).strftime(iso)  # noqa: DTZ007
        return cell

    def _relinked(self, text: str, path: str) -> str:
        """Point links at the new paths, also those that lead to an exported page on the web."""
        here = self._paths[path]

        def retarget(link: Link) -> str | None:
            old = posixpath.normpath(posixpath.join(posixpath.dirname(path), link.target))
            new = self._paths.get(old) or self._paths.get(unquote(old))
            new = new or self._by_id.get(_id(link.target) or "")
            return relative(new, here) if new and not link.wiki else None

        text = rewrite_links(text, retarget)
        local = (
            (*found.span(), quote(relative(self._by_id[found[1]], here)))
            for found in _WEB_LINK.finditer(mask_code(text))
            if found[1] in self._by_id
        )
        return splice(text, local)

    def _read_page(self, path: str) -> str | None:
        file = self._export.root / path
        is_note = is_markdown(path) and file.stat().st_size <= limits.NOTE_BYTES
        return decode_note(file.read_bytes()) if is_note else None


def _id(path: str) -> str | None:
    found = _ID.search(posixpath.basename(path))
    return found[1] if found else None


def _short_folder(path: str) -> tuple[str, str]:
    """A page's folder as it is named beside a namesake, such as `Tasks 1a2b-9f0e`, and its stem."""
    stem, id = posixpath.splitext(path)[0].removesuffix("_all"), _id(path) or ""
    return f"{stem.removesuffix(id)}{id[:4]}-{id[-4:]}", stem


def _wikilink(path: str) -> str:
    name = posixpath.basename(path)[:-3]
    return f"[[{path[:-3]}|{name}]]" if "/" in path else f"[[{name}]]"
