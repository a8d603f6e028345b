"""Building a `Visibility` for a planner."""

from collections.abc import Mapping
from functools import partial

from verger.shared.messages.peer import ListSymlinks
from verger.shared.paths import real_path
from verger.shared.visibility import Visibility
from verger.triage.writing.context import WriteContext


def for_person(context: WriteContext) -> Visibility:
    symlinks = context.ask(ListSymlinks(context.vault.id)).targets
    return Visibility(context.guard, symlinks, partial(real_path, context.vault.root))


def for_agent(context: WriteContext, symlinks: Mapping[str, str]) -> Visibility:
    return Visibility(context.vault.rules.guard, symlinks, partial(real_path, context.vault.root))
