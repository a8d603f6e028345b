"""Deciding on what agents propose: new notes and edits, and on sync conflicts."""

from collections.abc import Iterator
from pathlib import PurePosixPath
from shlex import quote
from typing import Any

import click
from msgspec import to_builtins

from verger.cli.arguments import read_note, vault_option
from verger.cli.client import ask
from verger.cli.output import Group, clock_time, one_line, show, table, warn
from verger.cli.write_results import show_write_result
from verger.shared import limits
from verger.shared.errors import Code, VergerError
from verger.shared.messages.inbox import Conflict, Edit, Inbox, ListInbox, Proposal
from verger.shared.messages.writes import Accept, Decision, MergeProposal, Reject
from verger.shared.notes.file_names import without_date
from verger.shared.notes.names import key, name_of

_items = click.argument("items", nargs=-1)
_all = click.option("--all", "everything", is_flag=True, help="Everything in the inbox.")
_if_match = click.option(
    "--if-match", metavar="ETAG", help="Only if the proposal is still as `inbox show` printed it."
)


@click.group(cls=Group)
def inbox() -> None:
    """Review what agents have proposed. An ITEM is a proposal's name or an edit's number."""


@inbox.command("list")
@vault_option
def list_(vault: str) -> None:
    """List what waits. Proposals show their look-alikes, and edits the words that change."""
    waiting = _list_inbox(vault)
    rows = [
        (
            PurePosixPath(each.path).stem,
            each.type,
            each.target,
            each.actor,
            "; ".join(_remarks(each)),
        )
        for each in waiting.proposals
    ]
    parts = [table(("proposal", "type", "goes to", "by", "remarks"), rows, "")] if rows else []
    parts += [_edit_text(edit) for edit in waiting.edits]
    show(waiting, "\n\n".join(parts) or f"The inbox of {vault} is empty.")


@inbox.command("show")
@click.argument("item")
@vault_option
def show_(item: str, vault: str) -> None:
    """Print every character of a proposal or an edit. Its author and any warnings come first."""
    waiting = _list_inbox(vault)
    for edit in waiting.edits:
        if item == str(edit.id):
            return show(edit, _edit_text(edit))
    proposal = _find_proposal(waiting, item)
    text = read_note(vault, proposal.path).content
    etag = proposal.etag.strip('"')
    lines = [
        f"{proposal.path}, by {proposal.actor or 'someone outside Verger'}",
        *(f"  {one_line(remark)}" for remark in _remarks(proposal)),
        f"\n{_with_codes(text).rstrip()}\n",
        f"To accept just this text: verger inbox accept {quote(proposal.name)} "
        f"--if-match {etag} -v {vault}",
    ]
    return show({**to_builtins(proposal), "content": text}, "\n".join(lines))


@inbox.command()
@_items
@_all
@_if_match
@click.option("--folder", help="File them here, not in their type's folder.")
@click.option("--new", help="Amend one edit: put in this text, not the agent's.")
@click.option("--force", is_flag=True, help="Accept even if another note has the name or an alias.")
@vault_option
def accept(items: tuple[str, ...], everything: bool, vault: str, **options: Any) -> None:
    """File proposals and apply edits, all or none, and commit.

    --all accepts what it can, and lists the rest.
    """
    request = Accept(
        vault, **_selection(vault, items, everything), **options, skip_blocked=everything
    )
    done = ask("POST /api/vaults/{vault}/inbox/accept", request)
    lines = [f"Retired {path}" for path in done.retired]
    lines += [
        f"Left {f'edit {each.edit} to ' if each.edit else ''}{each.path}: {each.reason}"
        for each in done.skipped
    ]
    show_write_result(done, vault, *_decided("Accepted", done), *lines)


@inbox.command()
@_items
@_all
@_if_match
@click.option("--reason", help="An agent that proposes the same again is told this.")
@click.option("--force", is_flag=True, help="Reject even if others have added lines to it.")
@vault_option
def reject(items: tuple[str, ...], everything: bool, vault: str, **options: Any) -> None:
    """Delete proposals and drop edits, and commit."""
    request = Reject(vault, **_selection(vault, items, everything), **options)
    done = ask("POST /api/vaults/{vault}/inbox/reject", request)
    show_write_result(done, vault, *_decided("Rejected", done))


@inbox.command()
@click.argument("proposal")
@click.argument("note")
@_if_match
@vault_option
def merge(proposal: str, note: str, if_match: str | None, vault: str) -> None:
    """Merge a proposal or a conflict into a note. A proposal's name becomes an alias."""
    request = MergeProposal(vault, proposal, note, if_match)
    done = ask("POST /api/vaults/{vault}/inbox/merge", request)
    lines = [f"Retired {path}" for path in done.retired]
    show_write_result(done, vault, f"Merged {proposal} into {done.path}", *lines)


def _list_inbox(vault: str) -> Inbox:
    waiting = ask("GET /api/vaults/{vault}/inbox", ListInbox(vault))
    for warning in waiting.warnings:
        warn(warning)
    return waiting


def _selection(vault: str, items: tuple[str, ...], everything: bool) -> dict[str, Any]:
    """The `files` and `edits` of a request. A number names an edit, if one with that id waits."""
    if bool(items) == everything:
        raise click.UsageError("Name the proposals or edits, or pass --all.")
    files, edits = list(items), []
    if everything or any(item.isdecimal() for item in items):
        waiting = _list_inbox(vault)
        edits = [edit.id for edit in waiting.edits if everything or str(edit.id) in items]
        files = [each.path for each in waiting.proposals] if everything else files
        files = [file for file in files if file not in map(str, edits)]
    if not (files or edits):
        raise VergerError(Code.NOT_FOUND, f"The inbox of {vault} is empty.")
    if everything and len(files) > limits.BULK_FILES:
        warn(f"Taking the first {limits.BULK_FILES} proposals. Run it again for the rest.")
        files = files[: limits.BULK_FILES]
    return {"files": files or None, "edits": edits or None}


def _find_proposal(waiting: Inbox, item: str) -> Proposal:
    for spell in (str, key, lambda name: key(without_date(name))):
        found = [each for each in waiting.proposals if spell(name_of(item)) == spell(each.name)]
        if len(found) == 1:
            return found[0]
    raise VergerError(
        Code.NOT_FOUND, f"No one item in the inbox is called {item!r}. See `verger inbox list`."
    )


def _decided(verb: str, done: Decision) -> list[str]:
    edited = {edit.path for edit in done.edits}
    lines = [f"{verb} edit {edit.id} to {edit.path}" for edit in done.edits]
    return lines + [f"{verb} {path}" for path in done.paths or () if path not in edited]


def _remarks(proposal: Proposal) -> Iterator[str]:
    if isinstance(proposal, Conflict):
        yield f"SYNC CONFLICT with {proposal.original or 'a note that has gone or moved'}"
    yield from (f"{path} (DUPLICATE)" for path in proposal.duplicates)
    yield from (f"like {each.path} ({each.reason})" for each in proposal.similar)
    if proposal.contributors:
        yield f"also written by {', '.join(proposal.contributors)}"
    yield from _consequences(proposal)


def _consequences(item: Proposal | Edit) -> list[str]:
    return [
        *(f"retires {path}" for path in item.retires),
        *(f"WARNING: {each}" for each in item.warnings),
    ]


def _with_codes(text: str) -> str:
    """Show each character that a terminal would not draw by its code."""
    return "".join(c if c.isprintable() or c in "\t\r\n" else f"<U+{ord(c):04X}>" for c in text)


def _edit_text(edit: Edit) -> str:
    state = " (STALE: the note has changed)" if edit.stale else ""
    time = clock_time(edit.time or "")
    diff = _with_codes(f"{edit.before}{edit.diff}{edit.after}")
    return "\n".join(
        [
            f"Edit {edit.id} to {edit.path}, by {edit.actor} at {time}{state}",
            *(f"  {one_line(line)}" for line in (f"reason: {edit.reason}", *_consequences(edit))),
            *(f"  | {line}" for line in diff.split("\n")),
        ]
    )
