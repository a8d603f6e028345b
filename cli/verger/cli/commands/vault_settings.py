"""The commands that change a vault's vault.json, and the lists of hidden and unread files."""

from collections.abc import Sequence

import click

from verger.cli.arguments import choose_vault, vault_argument
from verger.cli.client import ask
from verger.cli.output import Command, one_line, show, warn
from verger.cli.write_results import show_write_result
from verger.shared.messages.hidden import HiddenGroup
from verger.shared.messages.reads import Skipped
from verger.shared.messages.vault_settings import ChangePrivacy, FitSchema, GetPrivacy
from verger.shared.wording import count, first_few

_NAMED = 8


@click.command(cls=Command)
@vault_argument
@click.option("--hide", metavar="PATH", multiple=True, help="A folder or note to hide. Repeatable.")
@click.option("--allow", metavar="PATH", multiple=True, help="One to let agents see. Repeatable.")
def privacy(given: str | None, hide: list[str], allow: list[str]) -> None:
    """Show or change what is hidden from agents."""
    id = choose_vault(given)
    if not (hide or allow):
        found = ask("GET /api/vaults/{vault}/privacy", GetPrivacy(id))
        show(found, _privacy(id, found.hidden_groups, found.allowed))
        return
    done = ask("POST /api/vaults/{vault}/privacy", ChangePrivacy(id, list(hide), list(allow)))
    show(done, _privacy(id, done.hidden_groups, done.allowed))
    for warning in done.warnings:
        warn(warning)


@click.command(cls=Command)
@vault_argument
@click.option("--dry-run", is_flag=True, help="List the changes, and make none.")
def fit(given: str | None, dry_run: bool) -> None:
    """Fit a vault's schema to the notes that it has."""
    id = choose_vault(given)
    done = ask("POST /api/vaults/{vault}/schema/fit", FitSchema(id, dry_run))
    if done.id:
        last = "Changed vault.json."
    else:
        last = "Nothing was changed." if done.changes else "The schema already fits the notes."
    show_write_result(done, id, *done.changes, last)


def describe_hidden(id: str, groups: Sequence[HiddenGroup], named: int = _NAMED) -> list[str]:
    """Lines that say what is hidden and why, with the paths that share a reason together."""
    by_reason: dict[str, list[HiddenGroup]] = {}
    for group in groups:
        by_reason.setdefault(group.reason, []).append(group)
    lines = ["Hidden from agents:" if groups else "Nothing is hidden from agents."]
    for alike in by_reason.values():
        why = alike[0].why.replace("`verger vault privacy ", f"`verger vault privacy {id} ")
        lines += [f"  {first_few(list(map(_with_size, alike)), named)}", f"    {why}"]
    return [*lines, f"To hide a folder or a note: verger vault privacy {id} --hide PATH"]


def _with_size(group: HiddenGroup) -> str:
    is_note = group.path.lower().endswith(".md")
    return group.path if is_note else f"{group.path} ({count(group.files, 'file')})"


def describe_files(title: str, files: Sequence[Skipped]) -> list[str]:
    """Lines that list files under a title, with those that share a reason together."""
    by_reason: dict[str, list[str]] = {}
    for file in files:
        by_reason.setdefault(file.reason, []).append(file.path)
    lines = [title] if files else []
    for reason, paths in by_reason.items():
        lines += [f"  {first_few(paths, _NAMED)}", f"    {reason}"]
    return lines


def _privacy(id: str, groups: Sequence[HiddenGroup], allowed: Sequence[str]) -> str:
    lines = describe_hidden(id, groups, named=len(groups))
    if allowed:
        lines.insert(-1, f"Allowed, although private by default: {', '.join(allowed)}")
    return "\n".join(map(one_line, lines))
