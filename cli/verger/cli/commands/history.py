"""The ledger: who wrote what, and the way back."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import click

from verger.cli.arguments import TimeArgument, find_note, limit_option, vault_option
from verger.cli.client import ask
from verger.cli.output import Command, Group, clock_time, section, show, table, warn
from verger.cli.write_results import show_write_result
from verger.shared.errors import VergerError
from verger.shared.messages.history import (
    Entry,
    GetActivity,
    GetDiff,
    GetHistory,
    GetProvenance,
    MarkSeen,
    PruneLedger,
    Undo,
)
from verger.shared.messages.reads import ResolveName
from verger.shared.notes.links import is_attachment
from verger.shared.wording import count, first_few

_TIME = "ISO 8601, or an age such as 30m, 2h or 7d."
_before = click.option("--before", type=int, metavar="ID", help="Only entries older than this one.")


@click.command(cls=Command)
@click.argument("note")
@limit_option(50)
@_before
@vault_option
def history(note: str, limit: int, before: int | None, vault: str) -> None:
    """List a note's versions, newest first. NOTE may also be an attachment's path."""
    request = GetHistory(vault, _find_file(vault, note), before, limit)
    found = ask("GET /api/vaults/{vault}/history", request)
    show(found, _entries(found.versions, f"Verger has never written {request.path}."))
    _tell_of_older(found.versions, limit)


@click.command(cls=Command)
@click.argument("id", type=int)
@click.argument("note", required=False)
@vault_option
def diff(id: int, note: str | None, vault: str) -> None:
    """Show what one write changed. That is in its first 100 notes, or in NOTE."""
    found = ask(
        "GET /api/vaults/{vault}/diff", GetDiff(vault, id, note and _find_file(vault, note))
    )
    diffs = (file.diff.removesuffix("\n") for file in found.files)
    show(found, "\n\n".join([_entries([found.entry], ""), *diffs]))


@click.command(cls=Command)
@click.argument("id", type=int, required=False)
@click.option("--run", help="Undo all that this capture run did.")
@click.option("--actor", help="Undo all that this name or token id did, with --since.")
@click.option("--since", type=TimeArgument(), help=_TIME)
@click.option("--skip-blocked", is_flag=True, help="Keep what later changes need; undo the rest.")
@vault_option
def undo(vault: str, **which: Any) -> None:
    """Take back a write, a run, or an actor's recent work."""
    given = {name for name in ("id", "run", "actor", "since") if which[name] is not None}
    if given not in ({"id"}, {"run"}, {"actor", "since"}):
        raise click.UsageError("Give an ID from `verger activity`, --run, or --actor and --since.")
    done = ask("POST /api/vaults/{vault}/undo", Undo(vault, **which))
    head = f"Took back {count(len(done.undone), 'write')}"
    show_write_result(done, vault, *section(head, done.paths) or [f"{head}."])
    if done.kept:
        warn(f"Later changes need these entries, so they stay: {', '.join(map(str, done.kept))}")


@click.command(cls=Command)
@click.option("--actor", help="Only this token's or agent's writes.")
@click.option("--run", help="Only this capture run's writes.")
@click.option("--note", help="Only writes to this note.")
@click.option("--operation", help="Only this kind of write, such as append, propose or accept.")
@click.option("--since", type=TimeArgument(), help=_TIME)
@click.option("--unseen", is_flag=True, help="Only agents' appends that no one has marked seen.")
@click.option("--until", type=TimeArgument(), help=_TIME)
@limit_option(50)
@_before
@vault_option
def activity(note: str | None, vault: str, **filters: Any) -> None:
    """List recent writes, newest first."""
    request = GetActivity(vault, path=note and _find_file(vault, note), **filters)
    found = ask("GET /api/vaults/{vault}/activity", request)
    empty = "No unseen appends." if request.unseen else "No writes."
    show(found, _entries(found.entries, empty))
    _tell_of_older(found.entries, request.limit)
    if found.unseen:
        newest = max((entry.id for entry in found.entries if entry.seen is False), default=None)
        step = f"`verger seen {newest}` marks them" if newest else "--unseen lists them"
        warn(f"Not yet seen: {count(found.unseen, 'append')} by agents. {step}.")
    if found.uncommitted:
        warn(f"A decision waits for its commit: {found.uncommitted}")


@click.command(cls=Command)
@click.argument("id", type=int)
@vault_option
def seen(id: int, vault: str) -> None:
    """Mark agents' appends as reviewed. ID is the last entry of `verger activity` to mark."""
    done = ask("POST /api/vaults/{vault}/activity/seen", MarkSeen(vault, id))
    show(done, f"Seen up to entry {done.up_to}. Left to review: {count(done.unseen, 'append')}.")


@click.command(cls=Command)
@vault_option
def provenance(vault: str) -> None:
    """Tell which actors and runs wrote which notes."""
    found = ask("GET /api/vaults/{vault}/provenance", GetProvenance(vault))
    rows = [(edge.actor, edge.run, edge.writes, edge.path) for edge in found.edges]
    show(found, table(("actor", "run", "writes", "note"), rows, "No writes."))
    if found.truncated:
        warn("These are only the notes written most recently.")


@click.group(cls=Group)
def ledger() -> None:
    """Look after the record of writes."""


@ledger.command()
@click.option("--before", type=TimeArgument(), required=True, help=_TIME)
@vault_option
def prune(before: str, vault: str) -> None:
    """Forget the content of old writes. They can no longer be undone."""
    done = ask("POST /api/vaults/{vault}/ledger/prune", PruneLedger(vault, before))
    show(done, f"Forgot the content of {count(done.entries, 'write')}.")


def _find_file(vault: str, text: str) -> str:
    """The path of the note that a name means, or an attachment's path as it is."""
    if not is_attachment(text):
        return find_note(vault, text)
    # A note may be named like one, as `package.json.md` is.
    with suppress(VergerError):
        return ask("GET /api/vaults/{vault}/resolve", ResolveName(vault, text)).path
    return text


def _tell_of_older(entries: Sequence[Entry], limit: int) -> None:
    if len(entries) == limit:
        warn(f"For older entries, pass --before {entries[-1].id}.")


def _entries(entries: Sequence[Entry], empty: str) -> str:
    heads = ("id", "time", "actor", "operation", "notes", "detail")
    return table(heads, map(_row, entries), empty)


def _row(entry: Entry) -> tuple[object, ...]:
    mark = " (undone)" if entry.undone else " (unseen)" if entry.seen is False else ""
    operation = entry.operation + mark
    paths = first_few(entry.paths)
    return entry.id, clock_time(entry.time), entry.actor, operation, paths, entry.detail
