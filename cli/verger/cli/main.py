"""The command tree, and the one place where errors become a sentence and an exit code."""

import sys

import typer

from verger.cli import serve
from verger.shared.errors import VergerError
from verger.shared.secrets import redact

app = typer.Typer(
    name="verger",
    help="Markdown vaults that people and AI agents share.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(serve.serve)
app.command()(serve.run)


def main() -> None:
    try:
        app(prog_name="verger")
    except VergerError as error:
        print(f"verger: {redact(error.message)}", file=sys.stderr)
        sys.exit(1)
