"""Quick capture, and the runs that it leaves."""

import click

from verger.cli.arguments import limit_option, text_from, vault_option
from verger.cli.client import ask
from verger.cli.output import Command, Group, section, show, show_file, table, warn
from verger.shared.ids import vault_id
from verger.shared.messages.runs import (
    Capture,
    Captured,
    CleanRuns,
    GetRun,
    ListRuns,
    ReadRunFile,
    RetryRun,
    Run,
)
from verger.shared.wording import count


@click.command(cls=Command)
@click.argument("text", nargs=-1)
@click.option("--agent", help="The agent definition to use.")
@click.option("--dry-run", is_flag=True, help="Show what would be written, and write nothing.")
@click.option("--verbose", is_flag=True, help="Keep every exchange with the model in the run.")
@vault_option
def capture(text: tuple[str, ...], agent: str | None, vault: str, **flags: bool) -> None:
    """Have the model file what a text says. With no TEXT, read standard input."""
    request = Capture(vault, text_from(text), agent, **flags)
    _show_outcome(ask("POST /api/vaults/{vault}/capture", request), vault)


@click.group(cls=Group)
def runs() -> None:
    """Read, retry and clean up what captures did."""


@runs.command("list")
@click.option("--vault", "-v", help="Only this vault's runs.")
@limit_option(20)
def list_(vault: str | None, limit: int) -> None:
    """List runs, newest first."""
    found = ask("GET /api/runs", ListRuns(vault and vault_id(vault), limit))
    rows = [(_status(run), run.vault, len(run.written), run.id) for run in found]
    show(found, table(("status", "vault", "written", "run"), rows, "No runs."))


@runs.command("show")
@click.argument("run")
@click.argument("file", required=False)
def show_(run: str, file: str | None) -> None:
    """Show a run, or one of its files."""
    if file is not None:
        content = ask("GET /api/runs/{run}/file", ReadRunFile(run, file))
        show_file(content, content.content)
        return
    found = ask("GET /api/runs/{run}", GetRun(run))
    lines = [
        f"{found.id} in {found.vault}: {_status(found)}",
        *section("Text", found.text.splitlines()),
        *section("Error", (found.error or "").splitlines()),
        *section("Report", (found.report or "").splitlines()),
        *section("Written", found.written),
        *section("Files", found.files),
    ]
    show(found, "\n".join(lines))


@runs.command()
@click.argument("run")
def retry(run: str) -> None:
    """Finish a failed run, without doubling what it wrote."""
    done = ask("POST /api/runs/{run}/retry", RetryRun(run))
    _show_outcome(done, ask("GET /api/runs/{run}", GetRun(run)).vault)


@runs.command()
@click.option("--older-than", default=0, metavar="DAYS", help="Keep the runs of the last DAYS.")
@click.option(
    "--discard", metavar="RUN", multiple=True, help="Remove just this, even if it failed."
)
def clean(older_than: int, discard: tuple[str, ...]) -> None:
    """Remove finished runs. One whose text is still unprocessed stays."""
    done = ask("POST /api/runs/clean", CleanRuns(older_than, discard))
    show(done, f"Removed {count(len(done.removed), 'run')}.")
    for warning in done.warnings:
        warn(warning)


def _show_outcome(done: Captured, vault: str) -> None:
    """The report already names each note that was written."""
    lines = [done.report, f"Run: {done.run}"]
    if done.written:
        lines.append(f"To take it back: verger undo --run {done.run} -v {vault}")
    show(done, "\n".join(lines))


def _status(run: Run) -> str:
    return f"{run.status} (dry run)" if run.dry_run else run.status
