"""Check the note format against a real vault, in memory: `python -m benchmarks.fidelity VAULT`.

Appends to every note and compares the bytes, and compares every note's links with what
markdown-it-py finds. Exits with 1 if an append changed other bytes or any links differ.
"""

import argparse
import re
import time
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from verger.shared.errors import VergerError
from verger.shared.notes import frontmatter
from verger.shared.notes.links import find_links, is_attachment
from verger.shared.notes.log import append_entry
from verger.shared.notes.parse import parse_note
from verger.shared.paths import is_excluded, is_markdown

NOW = datetime(2031, 2, 3, tzinfo=UTC)
TODAY = NOW.date()
BULLET = f"- {TODAY} — checked (fidelity)"
WIKILINK = re.compile(r"\[\[([^\[\]\n|#]*)(?:[|#](?:[^\[\]\n]|\[[^\[\]\n]*\])*)?\]\]")


def read_notes(vault: Path) -> dict[str, str]:
    paths = (path.relative_to(vault) for path in sorted(vault.rglob("*.md")))
    return {
        str(path): (vault / path).read_bytes().decode(errors="replace")
        for path in paths
        if (vault / path).is_file() and not any(map(is_excluded, path.parts))
    }


def only_log_and_updated_differ(before: str, after: str) -> bool:
    """Judged on the lines alone, with none of the code that made the edit."""
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    stamp = f"updated: {TODAY}"
    if old and not old[-1].endswith("\n"):
        old[-1] += "\r\n" if old[0].endswith("\r\n") else "\n"
    added = []
    position = 0
    for line in new:
        replaced = position < len(old) and old[position].startswith("updated:")
        if old[position : position + 1] == [line] or (replaced and line.startswith(stamp)):
            position += 1
        elif line.strip():
            added.append(line.strip())
    expected = Counter([stamp, "## Log", BULLET])
    return position == len(old) and BULLET in added and Counter(added) <= expected


def check_appends(notes: dict[str, str]) -> int:
    refused = damaged = 0
    for path, text in notes.items():
        try:
            appended = append_entry(text, "Log", "checked", "fidelity", NOW)
        except VergerError as error:
            refused += 1
            print(f"refused  {path}: {error.message}")
            continue
        if not appended or not only_log_and_updated_differ(text, appended.text):
            damaged += 1
            print(f"damaged  {path}")
    print(f"Appends: {len(notes) - refused - damaged} exact, {refused} refused, {damaged} damaged")
    return damaged


def wikilink_rule(state: StateInline, silent: bool) -> bool:
    if not (found := WIKILINK.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("wikilink", "", 0).content = found[1].removesuffix("\\").strip()
    state.pos = found.end()
    return True


def reference_targets(parser: MarkdownIt, tokens: list[Token]) -> Iterator[str]:
    for token in tokens:
        if token.type == "wikilink":
            yield token.content
        elif token.type in ("html_block", "html_inline"):
            # Links in comments count. Nothing in raw HTML is code, and only links are looked for.
            inner = token.content.replace("<", " ").replace("`", " ")
            yield from reference_targets(parser, parser.parseInline(inner))
        elif token.type in ("link_open", "image"):
            yield local_target(str(token.attrGet("href") or token.attrGet("src") or ""))
        yield from reference_targets(parser, token.children or [])


def local_target(url: str) -> str:
    if re.match(r"[\w+.-]+:|//", url):
        return ""
    target = unquote(urlsplit(url).path).strip()
    is_bare_name = "." not in target.rpartition("/")[2] and not target.startswith("/")
    return target if is_markdown(target) or is_attachment(target) or is_bare_name else ""


def check_links(notes: dict[str, str]) -> int:
    parser = MarkdownIt("commonmark").enable("table")
    parser.inline.ruler.before("link", "wikilink", wikilink_rule)
    total = differing = 0
    for path, text in notes.items():
        body = frontmatter.read(text).body
        ours = Counter(link.target for link in find_links(text) if link.start >= body)
        theirs = Counter(filter(None, reference_targets(parser, parser.parse(text[body:]))))
        total += ours.total()
        if ours != theirs:
            differing += 1
            print(f"differs  {path}: extra {list(ours - theirs)}, missing {list(theirs - ours)}")
    print(f"Links: {total} found; {len(notes) - differing} notes agree, {differing} differ")
    return differing


def time_parsing(notes: dict[str, str]) -> None:
    started = time.process_time()
    for path, text in notes.items():
        parse_note(path, text)
    print(f"Parsing: {len(notes) / (time.process_time() - started):,.0f} notes a second of CPU")


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("vault", type=Path)
    notes = read_notes(arguments.parse_args().vault)
    if not notes:
        arguments.error("that folder holds no notes")
    time_parsing(notes)
    raise SystemExit(1 if check_appends(notes) + check_links(notes) else 0)


if __name__ == "__main__":
    main()
