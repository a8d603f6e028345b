"""The rules that start every agent's prompt."""

from verger.shared.wording import excerpt

_RULES = """\
You share the knowledge vault "{name}" with people, through the `vault` tool. \
Before you start work, recall what it knows of the subject.
1. Search before proposing: there is one note per entity, ever.
2. A new observation about an existing note goes in its {log}, with append_log. \
The {log} is newer than the text above it.
3. Genuinely new knowledge goes to the inbox, with propose, for a person to review.
4. Never edit history. To correct what is written, use propose_edit: a person decides.
Some notes are hidden from agents."""


def rules_text(vault_name: str, log_section: str = "Log") -> str:
    """The last line is always there, so that it tells nothing about what is hidden."""
    return _RULES.format(name=excerpt(vault_name, 80), log=log_section)
