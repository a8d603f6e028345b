"""What commands print. Text from notes, names and servers never acts on the terminal."""

import json
import re
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

import click
import msgspec

from verger.shared.errors import VergerError
from verger.shared.secrets import redact

# Control characters but tab and newline, those that reorder text, and those with no encoding.
_ACTIVE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_JSON = "verger.json"


class StrictCommand(click.Command):
    """A command that refuses an option given twice, where click would drop the first value."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option in given:
            takes_one = isinstance(option, click.Option) and not (option.multiple or option.is_flag)
            if takes_one and given.count(option) > 1 and not ctx.resilient_parsing:
                raise click.UsageError(f"{option.opts[0]} takes one value. Give it once.", ctx)
        return super().parse_args(ctx, args)


class Command(StrictCommand):
    """A command that takes `--json`."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.params.append(
            click.Option(
                ["--json"],
                is_flag=True,
                is_eager=True,
                expose_value=False,
                callback=lambda ctx, _, value: ctx.meta.setdefault(_JSON, value),
                help="Print JSON.",
            )
        )


class Group(click.Group):
    command_class = Command


def wants_json() -> bool:
    return bool(click.get_current_context().meta.get(_JSON))


def show(value: object, text: str) -> None:
    """Print a result: the value for programs, or the text for people."""
    click.echo(as_json(value) if wants_json() else inert(text))


def show_file(value: object, content: str) -> None:
    """Print a file's content, byte for byte unless a terminal would interpret it."""
    if wants_json() or sys.stdout.isatty():
        show(value, content.removesuffix("\n"))
    else:
        click.echo(content.encode(), nl=False)


def warn(text: str) -> None:
    click.echo(f"verger: {inert(one_line(redact(text)))}", err=True)


def report(error: VergerError) -> None:
    if wants_json():
        click.echo(redact(as_json(error.body(), indent=None)), err=True)
    else:
        warn(error.message)


def as_json(value: object, indent: int | None = 2) -> str:
    return inert(json.dumps(msgspec.to_builtins(value), indent=indent, ensure_ascii=False))


def inert(text: str) -> str:
    """The escapes are JSON's, so JSON keeps its meaning."""
    return _ACTIVE.sub(lambda match: f"\\u{ord(match[0]):04x}", text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return re.sub(r"[\t\r\n]+", " ", text)


def table(heads: Sequence[str], rows: Iterable[Sequence[object]], empty: str) -> str:
    """Aligned columns. No cell is cut or folded, so a path can be copied or piped whole."""
    body = [["-" if cell in (None, "") else inert(one_line(str(cell))) for cell in r] for r in rows]
    if not body:
        return empty
    lines = [[head.upper() for head in heads], *body]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(_padded, line, widths)).rstrip() for line in lines)


def _width(text: str) -> int:
    spacing = (char for char in text if unicodedata.category(char) not in ("Mn", "Me", "Cf"))
    return sum(1 + (unicodedata.east_asian_width(char) in "WF") for char in spacing)


def _padded(text: str, width: int) -> str:
    return text + " " * (width - _width(text))


def section(title: str, items: Sequence[str]) -> list[str]:
    return [f"{title}:", *(f"  {one_line(item)}" for item in items)] if items else []


def clock_time(timestamp: str) -> str:
    return timestamp[:19].replace("T", " ")
