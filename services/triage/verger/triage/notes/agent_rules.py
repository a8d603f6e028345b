"""The rules that every write through the agents' tool obeys, whoever the caller is."""

from dataclasses import dataclass
from functools import partial

from verger.shared.errors import Code, VergerError
from verger.shared.messages.peer import Locate
from verger.shared.notes import frontmatter
from verger.shared.notes.links import find_links, rewrite_links
from verger.shared.notes.parse import parse_note
from verger.shared.paths import real_path
from verger.shared.secrets import find_key
from verger.shared.visibility import Visibility
from verger.triage.writing.view import VaultView


@dataclass(frozen=True)
class AgentWrite:
    """An agent's text, and the note that it is meant for, as that agent may see the vault."""

    view: VaultView
    path: str
    """Empty for a new note."""
    text: str
    """With its links by alias or title rewritten to use file names, which Obsidian follows."""
    visibility: Visibility

    def read_note(self) -> str:
        """Read the note, if agents may write to it. The disk decides: the index may lag behind."""
        # The path is checked first, so that no error about its content reveals a hidden file.
        self.visibility.require_write(self.path, None)
        text = self.view.text(self.path)
        self.visibility.require_write(self.path, parse_note(self.path, _part_with_properties(text)))
        return text


def prepare_write(view: VaultView, note: str | None, text: str, *, kept: str = "") -> AgentWrite:
    """Find the note, and resolve the text's links, except those that are already in `kept`."""
    refuse_keys(text)
    unchanged = {link.target for link in find_links(kept)}
    targets = {link.target: None for link in find_links(text) if link.wiki}
    found = view.ask(
        Locate(view.vault.id, note, [each for each in targets if each not in unchanged])
    )
    if names := found.targets:
        text = rewrite_links(text, lambda link: names.get(link.target) if link.wiki else None, True)
    follow = partial(real_path, view.vault.root)
    visibility = Visibility(view.vault.rules.guard, found.symlinks, follow)
    return AgentWrite(view, found.path or "", text, visibility)


def refuse_keys(text: str) -> None:
    if kind := find_key(text):
        raise VergerError(
            Code.INVALID,
            f"The text holds a secret ({kind}). Notes are shown to other agents and kept in git, "
            "so nothing was written. Say where the secret is kept, without its value.",
        )


def _part_with_properties(text: str) -> str:
    """Cut off a body that can hold no property, so that a long note is not parsed for an append."""
    block = frontmatter.read(text)
    return text[: block.body] if block.fields and not block.problems and "::" not in text else text
