"""The commands that redirect, rename and merge vaults."""

import click

from verger.cli.arguments import one_of
from verger.cli.client import ask
from verger.cli.output import Command, show, table, warn
from verger.cli.write_results import warn_if_uncommitted
from verger.shared.messages.manage import (
    AddRedirect,
    Merged,
    MergeVaults,
    RemoveRedirect,
    RenameVault,
)
from verger.shared.wording import count

_old = click.argument("old", metavar="[FROM]", required=False)
_new = click.argument("new", metavar="[TO]", required=False)
_from = click.option("--from", "from_", metavar="ID", help="The same as FROM.")
_to = click.option("--to", metavar="ID", help="The same as TO.")


@click.command(cls=Command)
@_old
@_new
@_from
@_to
def alias(old: str | None, new: str | None, from_: str | None, to: str | None) -> None:
    """Redirect one vault id to another. No note moves."""
    request = AddRedirect(one_of("--from", old, from_), one_of("--to", new, to))
    done = ask("POST /api/vaults/alias", request)
    show(done, f"{done.from_} now redirects to {done.to}.")


@click.command(cls=Command)
@_old
@_from
def unalias(old: str | None, from_: str | None) -> None:
    """Remove the redirect from a vault id."""
    done = ask("DELETE /api/vaults/alias", RemoveRedirect(one_of("--from", old, from_)))
    show(done, f"{done.from_} no longer redirects to {done.to}.")


@click.command(cls=Command)
@_old
@_new
@_from
@_to
def rename(old: str | None, new: str | None, from_: str | None, to: str | None) -> None:
    """Give a vault a new id. The old one redirects to it."""
    request = RenameVault(one_of("--from", old, from_), one_of("--to", new, to))
    done = ask("POST /api/vaults/rename", request)
    show(done, f"Renamed {done.from_} to {done.to}. The old id redirects to it.")


@click.command(cls=Command)
@click.option("--source", "sources", metavar="ID", multiple=True, required=True, help="Repeatable.")
@click.option("--target", metavar="ID", required=True, help="Created if it does not exist.")
@click.option("--copy-records", is_flag=True, help="Copy the sources' notes into the target.")
@click.option("--dedup/--no-dedup", default=True, help="Whether matching notes become one.")
@click.option("--delete-sources", is_flag=True, help="Delete the sources after copying.")
@click.option("--dry-run", is_flag=True, help="Show the plan, and change nothing.")
def merge(sources: tuple[str, ...], target: str, **flags: bool) -> None:
    """Redirect vaults to a target, and optionally copy their notes."""
    request = MergeVaults(list(sources), target, **flags)
    done = ask("POST /api/vaults/merge", request)
    steps = done.review if done.plan is None else done.plan
    rows = [(step.source, step.path, step.action, step.to, step.reason) for step in steps]
    plan = table(("source", "file", "action", "to", "reason"), rows, "")
    outcome = _counts(done) if request.copy_records else "redirects only, without --copy-records"
    verb = "Would merge" if request.dry_run else "Merged"
    show(done, f"{plan}\n{verb} {', '.join(done.sources)} into {done.target}: {outcome}.".lstrip())
    if done.set_aside and not request.dry_run:
        warn(
            f"Where two versions differed ({count(done.set_aside, 'note')}), one body was kept. "
            f"To see the others: verger activity -v {done.target} --operation set_aside"
        )
    warn_if_uncommitted(done)


def _counts(done: Merged) -> str:
    notes = f"{done.copied:,} copied, {done.deduplicated:,} deduplicated, {done.skipped:,} skipped"
    if done.edits:
        notes += f"; {count(done.edits, 'waiting edit')} carried over"
    return f"{notes}; {count(done.attachments, 'attachment')} copied" if done.attachments else notes


COMMANDS = (alias, unalias, rename, merge)
