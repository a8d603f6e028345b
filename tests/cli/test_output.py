import json
import unicodedata
from pathlib import Path

import click
from hypothesis import given
from hypothesis import strategies as st

from verger.cli.main import EXIT_CODES, main
from verger.cli.output import as_json, inert, table

MANUAL = Path(__file__).parents[2] / "docs" / "cli.md"


@given(st.text(st.characters(max_codepoint=0x2100)))
def test_no_control_character_reaches_the_terminal_and_json_keeps_its_meaning(text):
    printed = inert(text) + as_json(text)
    assert {c for c in printed if unicodedata.category(c) == "Cc"} <= {"\t", "\n"}
    assert json.loads(as_json(text)) == text


def test_a_table_aligns_wide_characters_and_keeps_each_row_on_its_line():
    rows = [("港口", "[bold]a\nb"), ("x", None), ("\x1b", 0)]
    assert table(("name", "note"), rows, "").splitlines() == [
        "NAME    NOTE",
        "港口    [bold]a b",
        "x       -",
        "\\u001b  0",
    ]


def commands(group=main, prefix="verger"):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from commands(command, f"{prefix} {name}")
        elif not command.hidden:
            yield f"{prefix} {name}", command


def test_the_manual_has_a_row_for_every_command_with_all_its_options():
    rows = MANUAL.read_text().splitlines()
    for name, command in commands():
        [row] = [row for row in rows if row.startswith((f"| `{name} ", f"| `{name}`"))]
        for option in command.params:
            if isinstance(option, click.Option) and not {"--json", "--vault"} & {*option.opts}:
                assert any(flag in row for flag in option.opts + option.secondary_opts), name


def test_the_manual_explains_every_exit_code():
    assert all(f"| {code} |" in MANUAL.read_text() for code in EXIT_CODES.values())
