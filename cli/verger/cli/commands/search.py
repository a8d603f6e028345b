"""Searching. People wait on this command's start-up, so it imports little."""

import click

from verger.cli.arguments import (
    VAULT_HELP,
    default_vault,
    limit_option,
    named_vault,
    reachable_vaults,
)
from verger.cli.client import ask
from verger.cli.output import Command, one_line, show, warn
from verger.shared import limits
from verger.shared.messages.reads import Hit, Search


@click.command(cls=Command)
@click.argument("words", nargs=-1, required=True)
@limit_option(20, limits.SEARCH_HITS)
@click.option("--vault", "-v", help=VAULT_HELP)
def search(words: tuple[str, ...], limit: int, vault: str | None) -> None:
    """Search a vault's names, titles and text.

    Words such as type:project or tag:ferry are filters. Where neither --vault nor a binding file
    names the vault, a first word that is a vault's id does: `verger search work ferry times`.
    """
    vault = named_vault(vault)
    if vault is None:
        reachable = reachable_vaults()
        if len(words) > 1 and words[0] in reachable:
            vault, words = words[0], words[1:]
            warn(f"Searching the vault {vault} for {' '.join(words)!r}.")
        else:
            vault = default_vault(reachable)
    found = ask("GET /api/vaults/{vault}/search", Search(vault, " ".join(words), limit))
    show(found, "\n".join(map(_describe, found.hits)) or f"Nothing in {vault} matches.")


def _describe(hit: Hit) -> str:
    head = one_line(f"{hit.path}  {hit.title}" + (f"  ({hit.type})" if hit.type else ""))
    return f"{head}\n    {one_line(hit.snippet)}" if hit.snippet else head
