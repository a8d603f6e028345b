"""A whole vault at a glance: its links, its summary and its problems."""

from collections import Counter, defaultdict

import click

from verger.cli.arguments import (
    VAULT_HELP,
    choose_vault,
    find_note,
    limit_option,
    server_path,
    vault_option,
)
from verger.cli.client import ask
from verger.cli.output import Command, one_line, show, show_file, table, warn
from verger.shared.messages.doctor import CASES, Examine, ExamineFolder, Finding, Report
from verger.shared.messages.views import GetGraph, GetOverview
from verger.shared.wording import count, first_few

PROBLEMS_FOUND = 8


@click.command(cls=Command)
@click.argument("note", required=False)
@click.option("--depth", type=click.IntRange(1, 3), default=1, help="Links to follow from NOTE.")
@click.option("--limit", "-n", default=50, show_default=True, help="The most notes to show.")
@vault_option
def graph(note: str | None, depth: int, limit: int, vault: str) -> None:
    """Show the links around a note, or among the best-linked."""
    request = GetGraph(vault, note and find_note(vault, note), depth, limit)
    found = ask("GET /api/vaults/{vault}/graph", request)
    inward = Counter(target for _, target in found.edges)
    linked = defaultdict(list)
    for source, target in found.edges:
        linked[source].append(found.nodes[target].id)
    rows = [
        (inward[at], "(unwritten)" if node.ghost else node.type, node.id, first_few(linked[at]))
        for at, node in enumerate(found.nodes)
    ]
    show(found, table(("in", "type", "note", "links to"), rows, "No notes."))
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
@limit_option(3, CASES)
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
    described = [_describe(finding, limit) for finding in report.findings]
    show(report, "\n\n".join([*described, _verdict(report)]))
    if any(finding.severity == "error" for finding in report.findings):
        click.get_current_context().exit(PROBLEMS_FOUND)


def _describe(finding: Finding, limit: int) -> str:
    """Format a finding: its title, each case with one path to a line, then the remedy."""
    cases = finding.cases[:limit]
    lines = [f"{finding.severity.upper()}: {finding.title} ({finding.count:,})"]
    for case in cases:
        lines += [f"  {case.detail}"] if case.detail else []
        lines += [f"{'    ' if case.detail else '  '}{path}" for path in case.paths]
    if (rest := finding.count - sum(case.count for case in cases)) > 0:
        lines.append(f"  and {rest:,} more")
    return "\n".join(map(one_line, [*lines, f"  Remedy: {finding.remedy}"]))


def _verdict(report: Report) -> str:
    kinds = Counter(finding.severity for finding in report.findings)
    found = f"{count(kinds['error'], 'error')}, {count(kinds['warning'], 'warning')}"
    return f"{count(report.note_count, 'note')}: {found}, {kinds['info']} for information."
