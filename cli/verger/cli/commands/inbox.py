"""Deciding on what agents propose."""

from pathlib import PurePosixPath

import click

from verger.cli.arguments import vault_option
from verger.cli.client import ask
from verger.cli.output import Group, show, table
from verger.cli.write_results import show_write_result
from verger.shared.errors import Code, VergerError
from verger.shared.messages.reads import Inbox, ListInbox, Proposal
from verger.shared.messages.writes import Accept, MergeProposal, Reject

_proposals = click.argument("proposals", nargs=-1)
_all = click.option("--all", "everything", is_flag=True, help="Every proposal in the inbox.")


@click.group(cls=Group)
def inbox() -> None:
    """Review what agents have proposed."""


@inbox.command("list")
@vault_option
def list_(vault: str) -> None:
    """List the proposals, each with its duplicates and look-alikes."""
    waiting = _list_inbox(vault)
    rows = [
        (
            PurePosixPath(each.path).stem,
            each.type,
            each.target,
            each.source,
            _duplicates_and_lookalikes(each),
        )
        for each in waiting.proposals
    ]
    heads = ("proposal", "type", "goes to", "source", "resembles")
    show(waiting, table(heads, rows, f"The inbox of {vault} is empty."))


@inbox.command()
@_proposals
@_all
@click.option("--folder", help="File them here, not in their type's folder.")
@click.option("--force", is_flag=True, help="Accept even if another note has the name or an alias.")
@vault_option
def accept(
    proposals: tuple[str, ...], everything: bool, folder: str | None, force: bool, vault: str
) -> None:
    """File proposals, all of them or none, and commit."""
    request = Accept(
        vault, files=_selected_files(vault, proposals, everything), folder=folder, force=force
    )
    done = ask("POST /api/vaults/{vault}/inbox/accept", request)
    show_write_result(done, vault, *(f"Accepted {path}" for path in done.paths or [done.path]))


@inbox.command()
@_proposals
@_all
@click.option("--reason", help="An agent that proposes the name again is told this.")
@vault_option
def reject(proposals: tuple[str, ...], everything: bool, reason: str | None, vault: str) -> None:
    """Delete proposals, and commit."""
    request = Reject(vault, files=_selected_files(vault, proposals, everything), reason=reason)
    done = ask("POST /api/vaults/{vault}/inbox/reject", request)
    show_write_result(done, vault, *(f"Rejected {path}" for path in done.paths or [done.path]))


@inbox.command()
@click.argument("proposal")
@click.argument("note")
@vault_option
def merge(proposal: str, note: str, vault: str) -> None:
    """Merge a proposal into a note. Its name becomes an alias."""
    request = MergeProposal(vault, proposal, note)
    done = ask("POST /api/vaults/{vault}/inbox/merge", request)
    show_write_result(done, vault, f"Merged {proposal} into {done.path}")


def _list_inbox(vault: str) -> Inbox:
    return ask("GET /api/vaults/{vault}/inbox", ListInbox(vault))


def _selected_files(vault: str, proposals: tuple[str, ...], everything: bool) -> list[str]:
    if bool(proposals) == everything:
        raise click.UsageError("Name the proposals, or pass --all.")
    files = list(proposals) or [proposal.path for proposal in _list_inbox(vault).proposals]
    if not files:
        raise VergerError(Code.NOT_FOUND, f"The inbox of {vault} is empty.")
    return files


def _duplicates_and_lookalikes(proposal: Proposal) -> str:
    duplicates = [f"{path} (DUPLICATE)" for path in proposal.duplicates]
    others = [each for each in proposal.similar if each.path not in proposal.duplicates]
    return "; ".join(duplicates + [f"{each.path} ({each.reason})" for each in others])
