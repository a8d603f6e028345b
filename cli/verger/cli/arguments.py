"""Parsing the vaults, notes, times and texts that people type as arguments."""

import os
import re
import sys
from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

import click

from verger.cli.binding.file import find_binding
from verger.cli.client import Client, ask
from verger.cli.output import warn
from verger.shared import clock, limits
from verger.shared.errors import Code, VergerError
from verger.shared.ids import vault_id
from verger.shared.messages.reads import NoteText, ResolveName
from verger.shared.messages.vaults import ListVaults, VaultInfo
from verger.shared.paths import VAULT_JSON, is_markdown

F = TypeVar("F", bound=Callable[..., Any])

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}

VAULT_HELP = "The vault. By default the one that this folder is in or is bound to, or the only one."


def _choose_vault_option(ctx: click.Context, _: click.Parameter, given: str | None) -> str | None:
    return None if ctx.resilient_parsing else choose_vault(given)


vault_option = click.option("--vault", "-v", callback=_choose_vault_option, help=VAULT_HELP)


def _id_argument(*flags: str, help: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Take a vault's id as an argument or as an option, and pass it on as `given`, or None."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @click.argument("argument", metavar="[ID]", required=False)
        @click.option(*flags, "option", help=help)
        @wraps(command)
        def with_id(argument: str | None, option: str | None, **others: Any) -> None:
            given = option if argument is None else one_of("the vault's id", argument, option)
            command(given=given, **others)

        return with_id

    return decorate


vault_argument = _id_argument("--vault", "-v", "--id", help=VAULT_HELP)
id_argument = _id_argument("--id", help="The same as ID.")
"""For the commands that must never fall back on a default vault."""


def limit_option(default: int, most: int = limits.PAGE_ITEMS) -> Callable[[F], F]:
    amount = click.IntRange(1, most)
    return click.option(
        "--limit", "-n", type=amount, default=default, show_default=True, help="The most to show."
    )


def choose_vault(given: str | None) -> str:
    return named_vault(given) or default_vault(reachable_vaults())


def named_vault(given: str | None) -> str | None:
    """The vault that the flag or a binding file names."""
    if given is not None:
        return vault_id(given)
    binding = find_binding()
    for warning in binding.warnings:
        warn(warning)
    return binding.project_id


def reachable_vaults() -> dict[str, str]:
    """Every id that the token can use, each with the vault that it leads to."""
    try:
        return destinations(ask("GET /api/vaults", ListVaults()))
    except VergerError as error:
        if error.code is not Code.FORBIDDEN:
            raise
        raise VergerError(
            Code.FORBIDDEN,
            "An agent's token cannot list vaults. Name its vault with --vault or `verger init`.",
        ) from error


def destinations(vaults: Sequence[VaultInfo]) -> dict[str, str]:
    """Map each id to the vault at the end of its redirects."""
    steps = {old: vault.id for vault in vaults for old in vault.redirects}
    steps |= {vault.id: vault.alias_of for vault in vaults if vault.alias_of}
    ends = {}
    for start in (*steps, *(vault.id for vault in vaults)):
        end = start
        for _ in steps:
            end = steps.get(end, end)
        ends[start] = end
    return ends


def default_vault(reachable: dict[str, str]) -> str:
    vaults = sorted(set(reachable.values()))
    if not vaults:
        raise VergerError(Code.NOT_FOUND, "There is no vault yet. Run `verger vault create NAME`.")
    if len(vaults) == 1:
        return vaults[0]
    from verger.cli.binding.identity import derive_identity

    if derived := reachable.get(_vault_around_here() or derive_identity().among(reachable).id):
        return derived
    raise VergerError(
        Code.INVALID,
        f"Say which vault with --vault ({', '.join(vaults)}), "
        "or bind this folder to one with `verger init --project-id ID`.",
    )


def _vault_around_here() -> str | None:
    """The vault whose folder the shell is in.

    A server in a container or elsewhere has the folder at a path that does not exist here. Then
    the folder's name decides.
    """
    here = Path.cwd()
    root = next((each for each in (here, *here.parents) if (each / VAULT_JSON).is_file()), None)
    if root is None:
        return None
    folders = {vault.id: Path(vault.path) for vault in ask("GET /api/vaults", ListVaults())}
    ids = [id for id, folder in folders.items() if folder == root] or [
        id for id, each in folders.items() if each.name == root.name and not os.path.exists(each)
    ]
    return ids[0] if len(ids) == 1 else None


def find_note(vault: str, text: str) -> str:
    """The path of the note that a path, name, alias or title means. A near match is not taken."""
    try:
        return ask("GET /api/vaults/{vault}/resolve", ResolveName(vault, text)).path
    except VergerError as error:
        # A deleted note still has a history, and a note just saved may not be indexed yet.
        is_path = "/" in text or is_markdown(text)
        if is_path and error.code in (Code.NOT_FOUND, Code.UNAVAILABLE):
            return text if is_markdown(text) else f"{text}.md"
        raise


def read_note(vault: str, path: str) -> NoteText:
    fields = {"vault": vault, "path": path}
    return Client.from_env().call("GET /api/vaults/{vault}/note", NoteText, fields)


def server_path(path: str) -> str:
    """Make a path absolute if the server is on this machine. Otherwise it is sent as typed."""
    return os.path.abspath(os.path.expanduser(path)) if Client.from_env().is_local else path


def text_from(words: Sequence[str]) -> str:
    """The words, or standard input if there are none or only `-`."""
    if words and list(words) != ["-"]:
        return " ".join(words)
    if sys.stdin.isatty():
        warn("Type the text, then Ctrl-D.")
    text = sys.stdin.buffer.read().decode("utf-8-sig")
    if not text.strip():
        raise VergerError(Code.INVALID, "Standard input was empty. Give some text.")
    return text


def one_of(what: str, *given: str | None) -> str:
    """A value that may be typed as an argument or as an option."""
    values = {value for value in given if value is not None}
    if len(values) != 1:
        raise click.UsageError(f"Give {what}{' once' if values else ''}.")
    return values.pop()


class TimeArgument(click.ParamType[str]):
    """ISO 8601, which the server checks, or a span such as `2h`: ago, or with `ahead` to come."""

    name = "time"

    def __init__(self, *, ahead: bool = False) -> None:
        self._sign = 1 if ahead else -1

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        if age := re.fullmatch(r"(\d{1,4})([smhdw])", value):
            span = timedelta(**{_UNITS[age[2]]: int(age[1])})
            return (clock.now() + self._sign * span).isoformat()
        return str(value)
