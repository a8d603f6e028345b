"""The commands that set a vault's name, timers and sync channels, and that sync it."""

from typing import Any

import click

from verger.cli.arguments import choose_vault, reachable_vaults, vault_argument
from verger.cli.client import ask
from verger.cli.output import Command, section, show
from verger.shared.messages.manage import GitChannel, HybridChannel, UpdateVault
from verger.shared.messages.sync import SyncVault


@click.command(cls=Command)
@vault_argument
@click.option("--display-name", help="The name that people see.")
@click.option(
    "--git-remote",
    metavar="URL",
    help="Sync with this git remote, by default every 5 minutes; '' stops.",
)
@click.option("--git-branch", help="The remote's branch, with --git-remote.")
@click.option(
    "--hybrid-url", metavar="URL", help="Sync with this vault of another Verger; '' stops."
)
@click.option(
    "--hybrid-token",
    envvar="VERGER_HYBRID_TOKEN",
    show_envvar=True,
    help="The other Verger's token. Asked for if absent.",
)
@click.option("--commit-every", type=int, metavar="SECONDS", help="Commit on a timer; 0 stops.")
@click.option("--sync-every", type=int, metavar="SECONDS", help="Sync on a timer; 0 stops.")
def update(
    given: str | None,
    git_remote: str | None,
    git_branch: str | None,
    hybrid_url: str | None,
    hybrid_token: str | None,
    **fields: Any,
) -> None:
    """Set a vault's display name, sync channels or timers."""
    if git_branch and not git_remote:
        raise click.UsageError("--git-branch needs --git-remote.")
    if git_remote is not None:
        fields["vault_git"] = GitChannel(bool(git_remote), git_remote or None, git_branch)
    if hybrid_url:
        secret = hybrid_token or click.prompt("The other Verger's token", hide_input=True, err=True)
        fields["hybrid"] = HybridChannel(hybrid_url, secret)
    elif hybrid_url is not None:
        fields["hybrid"] = HybridChannel("")
    if all(value is None for value in fields.values()):
        raise click.UsageError("Say what to change, such as --display-name or --git-remote.")
    done = ask("POST /api/vaults/update", UpdateVault(_literal_id(given), **fields))
    show(done, f"Updated the vault {done.id}.")


@click.command(cls=Command)
@vault_argument
@click.option(
    "--direction", type=click.Choice(["pull", "push", "both"]), default="both", show_default=True
)
@click.option(
    "--prefer",
    type=click.Choice(["local", "remote"]),
    default="local",
    show_default=True,
    help="The side that wins a conflict. The other version goes to the inbox.",
)
@click.option("--dry-run", is_flag=True, help="Show what would be exchanged.")
def sync(given: str | None, **options: Any) -> None:
    """Pull from a vault's channels, push to them, or both."""
    done = ask("POST /api/vaults/sync", SyncVault(_literal_id(given), **options))
    lines = [
        *section("Would pull" if done.dry_run else "Pulled", done.pulled),
        *section("Would push" if done.dry_run else "Pushed", done.pushed),
        *section("Losing versions of conflicts", done.conflicts),
        *section("Kept in git, but not checked out", done.held),
    ]
    show(done, "\n".join(lines) or f"{done.id} is up to date.")


def _literal_id(given: str | None) -> str:
    """Management follows no redirect, so a binding's is followed here."""
    id = choose_vault(given)
    return id if given else reachable_vaults().get(id, id)
