"""Finding the Obsidian template for a type of note."""

from collections.abc import Callable
from contextlib import suppress

from verger.shared import clock
from verger.shared.errors import VergerError
from verger.shared.notes import frontmatter
from verger.shared.notes.names import key, name_of
from verger.shared.notes.templates import fill_template
from verger.shared.paths import is_markdown
from verger.triage.storage import disk
from verger.triage.writing.view import VaultView

_FILLER_WORDS = {"template", "tpl", "new", "t"}


def template_for(
    view: VaultView, type: str, title: str, allowed: Callable[[str, str], bool] | None = None
) -> str | None:
    """Fill in the template that is named for the type or its folder, or else alone has that type.

    `allowed` is asked with a template's path and text.
    """
    folder = view.schema.types[type].folder if type in view.schema.types else None
    names = {key(type), key(name_of(folder or type))}
    named, typed = [], []
    for path, text in _templates(view).items():
        if allowed and not allowed(path, text):
            continue
        filled = fill_template(text, title, clock.now())
        declared, words = frontmatter.read(filled).type, key(name_of(path)).split("-")
        if "-".join(word for word in words if word not in _FILLER_WORDS) in names:
            named.append(filled)
        elif declared and key(declared) == key(type):
            typed.append(filled)
    return named[0] if named else typed[0] if len(typed) == 1 else None


def _templates(view: VaultView) -> dict[str, str]:
    texts = {}
    for folder in view.vault.rules.obsidian.template_folders:
        for path in sorted(filter(is_markdown, disk.walk(view.vault.root, folder))):
            with suppress(VergerError):  # A file that is no usable note is no template either.
                texts[path] = view.text(path)
    return texts
