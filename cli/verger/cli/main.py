"""The command tree, and the one place where an error becomes a sentence and an exit code."""

from importlib import import_module
from keyword import iskeyword
from typing import Any

import click

from verger.cli.output import report
from verger.shared.errors import Code, VergerError

COMMANDS = {
    "serve": "serve",
    "run": "serve",
    "open": "tokens",
    "token": "tokens",
    "connect": "connect",
    "vault": "vaults",
    "init": "project",
    "status": "project",
    "search": "search",
    "recall": "search",
    "note": "notes",
    "attachment": "attachments",
    "import": "imports",
    "inbox": "inbox",
    "capture": "capture",
    "runs": "capture",
    "mcp": "mcp",
    "history": "history",
    "diff": "history",
    "undo": "history",
    "activity": "history",
    "seen": "history",
    "provenance": "history",
    "ledger": "history",
    "graph": "views",
    "overview": "views",
    "doctor": "views",
    "events": "events",
    "notify": "notify",
    "backup": "backup",
    "restore": "backup",
}
"""Each command's module in `commands`, where it is the attribute of the same name."""

EXIT_CODES = {400: 2, 413: 2, 404: 3, 409: 4, 412: 4, 401: 5, 403: 5, 429: 6, 503: 6, 504: 7}
"""By HTTP status. Any other failure is 1."""


class Verger(click.Group):
    """Imports only the command that is called, since start-up is most of a command's time."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = import_module(f"verger.cli.commands.{COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, cmd_name + "_" * iskeyword(cmd_name))
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except VergerError as error:
            failure = error
        except UnicodeError:
            failure = VergerError(Code.INVALID, "That text is not UTF-8. Convert it, and retry.")
        except BrokenPipeError:
            raise
        except OSError as error:
            failure = VergerError(Code.INTERNAL, f"{error}.")
        report(failure)
        raise click.exceptions.Exit(EXIT_CODES.get(failure.status, 1))


@click.group("verger", cls=Verger, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="verger", prog_name="verger")
def main() -> None:
    """Markdown vaults that people and AI agents share."""
