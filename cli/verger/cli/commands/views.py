"""A whole vault at a glance: its links, its summary and its problems."""

from collections import Counter

import click

from verger.cli.arguments import (
    VAULT_HELP,
    choose_vault,
    note_path,
    server_path,
    vault_option,
)
from verger.cli.client import ask
from verger.cli.output import Command, count, one_line, show, show_file, table, warn
from verger.shared.messages.doctor import Examine, ExamineFolder, Finding
from verger.shared.messages.views import GetGraph, GetOverview

PROBLEMS_FOUND = 8


@click.command(cls=Command)
@click.argument("note", required=False)
@click.option("--depth", default=1, show_default=True, help="Links to follow from NOTE, 1 to 3.")
@click.option("--limit", "-n", default=50, show_default=True, help="The most notes to show.")
@vault_option
def graph(note: str | None, depth: int, limit: int, vault: str) -> None:
    """Show the links around a note, or among the best-linked."""
    request = GetGraph(vault, note and note_path(vault, note), depth, limit)
    found = ask("GET /api/vaults/{vault}/graph", request)
    outward = Counter(source for source, _ in found.edges)
    inward = Counter(target for _, target in found.edges)
    rows = [
        (inward[at], outward[at], "(unwritten)" if node.ghost else node.type, node.id)
        for at, node in enumerate(found.nodes)
    ]
    show(found, table(("in", "out", "type", "note"), rows, "No notes."))
    if found.truncated:
        warn("There are more notes. Raise --limit to see them.")


@click.command(cls=Command)
@vault_option
def overview(vault: str) -> None:
    """Summarise a vault as markdown."""
    found = ask("GET /api/vaults/{vault}/overview", GetOverview(vault))
    show_file(found, found.markdown)


@click.command(cls=Command)
@click.argument("folder", required=False)
@click.option("--limit", "-n", default=5, show_default=True, help="Cases to show of each problem.")
@click.option("--vault", "-v", help=VAULT_HELP)
def doctor(folder: str | None, limit: int, vault: str | None) -> None:
    """Report a vault's problems, each with its remedy.

    Given a FOLDER that is not a vault yet, examine that, and change nothing in it.
    """
    if folder is None:
        report = ask("GET /api/vaults/{vault}/doctor", Examine(choose_vault(vault)))
    elif vault is None:
        report = ask("POST /api/doctor", ExamineFolder(server_path(folder)))
    else:
        raise click.UsageError("Give a FOLDER or --vault, not both.")
    summary = f"{count(report.note_count, 'note')}, {count(len(report.findings), 'finding')}."
    show(report, "\n\n".join([*(_describe(each, limit) for each in report.findings), summary]))
    if any(finding.severity == "error" for finding in report.findings):
        click.get_current_context().exit(PROBLEMS_FOUND)


def _describe(finding: Finding, limit: int) -> str:
    cases = finding.cases[:limit]
    lines = [": ".join(filter(None, (", ".join(case.paths), case.detail))) for case in cases]
    if cases and finding.count > len(cases):
        lines.append(f"and {finding.count - len(cases):,} more")
    lines.append(f"Remedy: {finding.remedy}")
    head = f"{finding.severity.upper()}: {finding.title} ({finding.count:,})"
    return "\n  ".join(map(one_line, [head, *lines]))
