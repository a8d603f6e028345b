"""Search and recall. People wait for these commands to start, so they import little."""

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
from verger.shared.messages.recall import Recall
from verger.shared.search_text import hit_facts, recall_text


class QueryCommand(Command):
    """Takes `-word` as part of the query, unless it starts like one of the command's options."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = {name for param in self.get_params(ctx) for name in param.opts} | {"--"}

        def is_exclusion(word: str) -> bool:
            return len(word) > 2 and word[0] == "-" and (word[:2] not in options or ":" in word)

        return super().parse_args(
            ctx, [f" {each}" if is_exclusion(each) else each for each in args]
        )


@click.command(cls=QueryCommand)
@click.argument("words", nargs=-1, required=True)
@limit_option(20, limits.SEARCH_HITS)
@click.option("--vault", "-v", help=VAULT_HELP)
def search(words: tuple[str, ...], limit: int, vault: str | None) -> None:
    """Search a vault's names, titles and text.

    Words such as type:project, task:open or changed:7d are filters, and -word excludes. Where
    neither --vault nor a binding file names the vault, a first word that is a vault's id does:
    `verger search work ferry times`.
    """
    vault, query = _vault_and_query(vault, words)
    found = ask("GET /api/vaults/{vault}/search", Search(vault, query, limit))
    if found.notice:
        warn(found.notice)
    show(found, "\n".join(map(_describe, found.hits)) or f"Nothing in {vault} matches.")


@click.command(cls=QueryCommand)
@click.argument("words", nargs=-1, required=True)
@click.option(
    "--tokens",
    type=click.IntRange(1, limits.MOST_RECALL_TOKENS),
    default=limits.RECALL_TOKENS,
    show_default=True,
    help="The most to print, at four characters a token.",
)
@click.option("--vault", "-v", help=VAULT_HELP)
def recall(words: tuple[str, ...], tokens: int, vault: str | None) -> None:
    """Print the passages that answer a question.

    It takes the same filters as search: `verger recall what did we agree on type:client`.
    """
    vault, query = _vault_and_query(vault, words)
    found = ask("GET /api/vaults/{vault}/recall", Recall(vault, query, tokens))
    show(found, recall_text(found, tokens))


def _vault_and_query(option: str | None, words: tuple[str, ...]) -> tuple[str, str]:
    vault, query = named_vault(option), " ".join(map(str.strip, words))
    if vault is not None:
        return vault, query
    reachable = reachable_vaults()
    if len(words) > 1 and words[0] in reachable:
        query = query.removeprefix(words[0]).strip()
        warn(f"Searching the vault {words[0]} for {query!r}.")
        return words[0], query
    return default_vault(reachable), query


def _describe(hit: Hit) -> str:
    head = one_line(f"{hit.path}  {hit.title} {hit_facts(hit)}".rstrip())
    return f"{head}\n    {one_line(hit.snippet)}" if hit.snippet else head
