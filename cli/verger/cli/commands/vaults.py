"""Making, listing and managing vaults."""

import json
import sys
from pathlib import Path
from typing import Any

import click

from verger.cli.arguments import choose_vault, id_argument, one_of, server_path, vault_argument
from verger.cli.client import ask
from verger.cli.commands import channels, redirects
from verger.cli.commands.vault_settings import (
    describe_files,
    describe_hidden,
    fit,
    privacy,
)
from verger.cli.output import Group, clock_time, one_line, show, table, warn
from verger.cli.progress import indexing_progress
from verger.shared.errors import Code, VergerError
from verger.shared.ids import vault_id
from verger.shared.messages.manage import (
    DeleteVault,
    ListTrash,
    PurgeVault,
    RestoreVault,
    UpdateVault,
)
from verger.shared.messages.vaults import CreateVault, ListVaults, Mounted, VaultInfo
from verger.shared.messages.writes import Commit
from verger.shared.wording import count


@click.group(
    cls=Group, commands=[*redirects.COMMANDS, channels.update, channels.sync, privacy, fit]
)
def vault() -> None:
    """Create, list, merge, sync and delete vaults."""


@vault.command()
@click.argument("name", required=False)
@click.argument("path", required=False)
@click.option("--id", help="The same as NAME.")
@click.option("--display-name", help="The name that people see.")
@click.option(
    "--schema",
    metavar="PRESET|FILE",
    help="auto, standard, minimal, memo, or a JSON file. A folder with notes gets auto.",
)
@click.option("--git/--no-git", default=True, help="Whether to start a git repository.")
@click.option("--dry-run", is_flag=True, help="Show what would happen, and write nothing.")
def create(
    name: str | None,
    path: str | None,
    id: str | None,
    display_name: str | None,
    schema: str | None,
    git: bool,
    dry_run: bool,
) -> None:
    """Create a vault, or make one of the notes in PATH."""
    id = vault_id(one_of("the vault's name", name, id))
    request = CreateVault(id, path and server_path(path), schema and _schema(schema), git, dry_run)
    with indexing_progress(id):
        made = ask("POST /api/vaults", request)
    if display_name and not dry_run:
        ask("POST /api/vaults/update", UpdateVault(id, display_name))
    show(made, "\n".join(map(one_line, _describe(made))))
    for warning in filter(None, (made.warning, made.git.warning)):
        warn(warning)


@vault.command("list")
def list_() -> None:
    """List the vaults."""
    vaults = ask("GET /api/vaults", ListVaults())
    rows = [(v.id, v.display_name, v.note_count, v.inbox_count, _state(v), v.path) for v in vaults]
    heads = ("id", "name", "notes", "inbox", "state", "path")
    show(vaults, table(heads, rows, "There is no vault yet. Run `verger vault create NAME`."))
    for each in vaults:
        for warning in each.warnings:
            warn(f"{each.id}: {warning}")


@vault.command()
@id_argument
@click.option("--confirm", is_flag=True, help="Do not ask.")
@click.option("--force", is_flag=True, help="Delete it even if redirects lead to or from it.")
def delete(given: str | None, confirm: bool, force: bool) -> None:
    """Unmount a vault. A managed folder goes to the trash; yours stays put."""
    id = vault_id(one_of("the vault's id", given))
    if not (confirm or _confirmed_by_typing(id, "delete it")):
        raise VergerError(Code.INVALID, f"Nothing was deleted. Pass --confirm to delete {id}.")
    done = ask("POST /api/vaults/delete", DeleteVault(id, True, force))
    show(done, f"Deleted the vault {id}.\nTo bring it back: verger vault restore {id}")


@vault.command()
@id_argument
def restore(given: str | None) -> None:
    """Bring back a deleted vault. With no ID, list them."""
    if given is None:
        trash = ask("GET /api/trash", ListTrash())
        rows = [(each.id, clock_time(each.deleted), each.path) for each in trash]
        show(trash, table(("id", "deleted", "path"), rows, "No vault has been deleted."))
        return
    id = vault_id(given)
    with indexing_progress(id):
        done = ask("POST /api/vaults/restore", RestoreVault(id))
    show(done, f"Restored the vault {done.id}.")


@vault.command()
@id_argument
@click.option("--confirm", is_flag=True, help="Do not ask.")
def purge(given: str | None, confirm: bool) -> None:
    """Erase a deleted vault and its history, for good."""
    id = vault_id(one_of("the vault's id", given))
    if not (confirm or _confirmed_by_typing(id, "erase it for good")):
        raise VergerError(Code.INVALID, f"Nothing was purged. Pass --confirm to erase {id}.")
    done = ask("POST /api/trash/purge", PurgeVault(id, True))
    show(done, f"Purged the vault {id}. Backups made before now still hold it.")
    if done.kept_folder:
        warn(f"Verger leaves your own folder alone: {done.kept_folder}")


@vault.command()
@vault_argument
def commit(given: str | None) -> None:
    """Commit every pending change in a vault."""
    done = ask("POST /api/vaults/{vault}/commit", Commit(choose_vault(given)))
    show(done, f"Committed {done.commit}" if done.committed else f"No commit: {done.reason}")


def _describe(made: Mounted) -> list[str]:
    verbs = ("Would create", "Would adopt") if made.dry_run else ("Created", "Adopted")
    notes = count(made.note_count, "note")
    lines = [f"{verbs[not made.created]} the vault {made.name} at {made.path}: {notes}."]
    if made.note_count or made.dry_run:
        schema = made.schema
        types = (
            f"{name} in {each['folder']}/"
            for name, each in schema["types"].items()
            if each["folder"]
        )
        example = "Jane Smith.md" if schema.get("naming") == "free" else "jane-smith.md"
        lines += [
            f"New notes are named like {example}, and proposals wait in {schema['inboxDir']}/.",
            f"Types: {', '.join(types)}",
            f"Required frontmatter: {', '.join(schema['requiredFrontmatter']) or 'none'}",
            *describe_hidden(made.name, made.hidden_groups),
        ]
    return lines + describe_files("Not read:", made.skipped)


def _confirmed_by_typing(id: str, action: str) -> bool:
    return sys.stdin.isatty() and click.prompt(f"Type {id} to {action}", err=True) == id


def _schema(given: str) -> dict[str, Any] | str:
    if "/" not in given and not given.lower().endswith(".json"):
        return given
    try:
        schema = json.loads(Path(given).read_bytes())
    except (OSError, ValueError) as error:
        raise VergerError(Code.INVALID, f"Cannot read the schema in {given}: {error}.") from error
    if not isinstance(schema, dict):
        raise VergerError(Code.INVALID, f"{given} must hold an object, as a vault.json does.")
    return schema


def _state(vault: VaultInfo) -> str:
    if vault.alias_of:
        return f"redirects to {vault.alias_of}"
    if vault.indexing:
        return f"indexing {vault.indexing.done:,}/{vault.indexing.total:,}"
    also = f", also {' '.join(vault.redirects)}" if vault.redirects else ""
    if vault.ready and vault.embedded is not None and vault.embedded < 1:
        return f"ready, {int(vault.embedded * 100)}% embedded{also}"
    return ("ready" if vault.ready else "unavailable") + also
