"""Reading and changing single notes."""

from typing import Any

import click

from verger.cli.arguments import find_note, limit_option, read_note, text_from, vault_option
from verger.cli.client import ask
from verger.cli.output import Group, section, show, show_file, table, warn
from verger.cli.write_results import show_write_result
from verger.shared.errors import Code, VergerError
from verger.shared.messages.agents import AppendLog
from verger.shared.messages.views import ListNotes
from verger.shared.messages.writes import (
    NOTHING_CHANGED,
    AppendToNote,
    CreateNote,
    DeleteNote,
    MergeNotes,
    Refile,
)

_note = click.argument("name", metavar="NOTE")
_force = click.option("--force", is_flag=True, help="Go on if another note has the name or alias.")
_rewrite = click.option(
    "--rewrite-links/--keep-links",
    default=None,
    help="Update the links to and from it. The default in an Obsidian vault.",
)


@click.group(cls=Group)
def note() -> None:
    """Read, create and reorganise notes. A NOTE is a path, name, alias or title."""


@note.command("show")
@_note
@vault_option
def show_(name: str, vault: str) -> None:
    """Print a note."""
    text = read_note(vault, find_note(vault, name))
    show_file(text, text.content)


@note.command("list")
@click.argument("filters", nargs=-1)
@limit_option(100)
@click.option("--offset", default=0, help="Skip this many.")
@vault_option
def list_(filters: tuple[str, ...], limit: int, offset: int, vault: str) -> None:
    """List notes by path. Filters are those of search, such as type:project."""
    page = ask("GET /api/vaults/{vault}/notes", ListNotes(vault, " ".join(filters), offset, limit))
    rows = [(each.path, each.type, each.status, each.updated, each.title) for each in page.notes]
    show(page, table(("path", "type", "status", "updated", "title"), rows, "No notes."))
    if (seen := offset + len(rows)) < page.total:
        warn(f"{page.total - seen:,} more. Pass --offset {seen} for the next page.")


@note.command()
@_note
@vault_option
def links(name: str, vault: str) -> None:
    """List a note's links, backlinks and unresolved links."""
    found = read_note(vault, find_note(vault, name)).note
    lines = [
        *section("Links to", found.links),
        *section("Linked from", found.backlinks),
        *section("Worth writing", found.unresolved),
    ]
    value = {key: getattr(found, key) for key in ("path", "links", "backlinks", "unresolved")}
    show(value, "\n".join(lines) or f"{found.path} has no links.")


@note.command()
@click.argument("name")
@click.argument("content", nargs=-1)
@click.option("--type", "-t", "type_", required=True, help="One of the vault's types.")
@_force
@vault_option
def create(name: str, content: tuple[str, ...], type_: str, force: bool, vault: str) -> None:
    """Create a note in its type's folder. A CONTENT of - reads standard input."""
    request = CreateNote(vault, name, type_, text_from(content) if content else "", force)
    filed = ask("POST /api/vaults/{vault}/notes", request)
    show(filed, f"Created {filed.path}")


@note.command()
@_note
@click.argument("entry", nargs=-1)
@vault_option
def append(name: str, entry: tuple[str, ...], vault: str) -> None:
    """Add a dated line to a note's log. With no ENTRY, read standard input."""
    text = text_from(entry)
    try:
        done = ask(
            "POST /api/vaults/{vault}/note/append",
            AppendToNote(vault, find_note(vault, name), text),
        )
    except VergerError as error:
        if error.code is not Code.FORBIDDEN:
            raise
        # An agent's token has only the tool.
        reply = ask(
            "POST /api/vaults/{vault}/tool", AppendLog(vault, name, text), command="append_log"
        )
        return show(reply, reply.text)
    for warning in done.warnings:
        warn(warning)
    return show(done, done.text)


@note.command()
@_note
@click.option("--type", "-t", "type_", help="The new type.")
@click.option("--name", "new_name", help="The new name.")
@click.option("--folder", help="Move it to this folder.")
@click.option("--dry-run", is_flag=True, help="Show what would change.")
@_rewrite
@_force
@vault_option
def refile(name: str, type_: str | None, new_name: str | None, vault: str, **options: Any) -> None:
    """Give a note a new type, name or folder."""
    request = Refile(vault, find_note(vault, name), type_, new_name, **options)
    done = ask("POST /api/vaults/{vault}/refile", request)
    lines = [f"{'Would refile' if request.dry_run else 'Refiled'} {request.path} as {done.path}"]
    if done.alias_added:
        lines.append(f"  new alias: {done.alias_added}")
    if done.status_dropped:
        lines.append(f"  status dropped: {done.status_dropped}")
    lines += [f"  links updated in {path}" for path in (done.paths or [])[1:]]
    if done.reason == NOTHING_CHANGED and done.id is None:
        lines = [f"{done.path} is already filed so."]
    show_write_result(done, vault, *lines)


@note.command()
@_note
@click.argument("into")
@_rewrite
@vault_option
def merge(name: str, into: str, rewrite_links: bool | None, vault: str) -> None:
    """Merge NOTE into another note. Its name becomes an alias."""
    request = MergeNotes(vault, find_note(vault, name), into, rewrite_links)
    done = ask("POST /api/vaults/{vault}/notes/merge", request)
    show_write_result(done, vault, f"Merged {request.path} into {done.path}")


@note.command()
@_note
@vault_option
def delete(name: str, vault: str) -> None:
    """Delete a note. `verger undo` brings it back."""
    request = DeleteNote(vault, find_note(vault, name))
    done = ask("DELETE /api/vaults/{vault}/note?path={path}", request)
    show_write_result(done, vault, f"Deleted {done.path}")
