import json
import re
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


def mentions():
    """Each command line that a message, a page of the manual or the web app spells out."""
    root = MANUAL.parents[1]
    patterns = ("README.md", "docs/*.md", "deploy/image/*", "[cs]*/**/*.py", "services/**/*.js")
    for file in (file for pattern in patterns for file in root.glob(pattern)):
        text = re.sub(r'"\n\s+f?"', "", file.read_text())
        starts = r'(?:[`"]|^(?:\$ )?|\$\(|gateway |init |bin/|\| )'
        for line in re.findall(rf'{starts}(verger [a-z][^`"#)\n]*)', text, re.MULTILINE):
            yield file.name, line


def test_every_command_and_option_that_is_mentioned_exists():
    known, found, wrong = dict(commands()), list(mentions()), []
    for file, line in found:
        name = next((name for name in known if f"{line} ".startswith(f"{name} ")), None)
        params = known[name].params if name else ()
        options = {flag for param in params for flag in param.opts + param.secondary_opts}
        if name is None or not set(re.findall(r"--[a-z][a-z-]*", line)) <= options:
            wrong.append((file, line))
    assert len(found) > 100
    assert wrong == []


def test_the_manual_explains_every_exit_code():
    assert all(f"| {code} |" in MANUAL.read_text() for code in EXIT_CODES.values())


def test_no_summary_in_a_list_of_commands_is_cut_short():
    context = click.Context(main)
    groups = [main.get_command(context, name) for name in main.list_commands(context)]
    for group in (main, *(each for each in groups if isinstance(each, click.Group))):
        listing = group.get_help(click.Context(group, terminal_width=78))
        assert re.findall(r"^  .*\.\.\.$", listing, re.MULTILINE) == []
