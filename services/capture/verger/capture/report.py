"""A run in words. Only calls and the vault's replies go into it, never what the model claims."""

from verger.capture.record import Record, Step
from verger.shared.notes import frontmatter
from verger.shared.secrets import find_key, redact
from verger.shared.wording import excerpt

_VERBS = {
    "append_log": ("append to", "Appended to"),
    "propose": ("propose", "Proposed"),
    "propose_edit": ("propose an edit to", "Proposed an edit to"),
}


def report(record: Record) -> str:
    """Say what a run wrote, or in a dry run would write."""
    dry_run = record.request.dry_run
    lines = list(dict.fromkeys(_write_summary(step, dry_run=dry_run) for step in record.writes))
    if any(step.untyped and step.reply for step in record.writes):
        lines.append("No model is set (VERGER_MODEL), so the text is for a person to file.")
        if kind := find_key(record.request.text):
            lines.append(f"The text holds {kind}, which is left out of the proposal.")
    if dry_run:
        lines.append("This was a dry run: nothing was written.")
    elif not record.written and not any(step.is_pending for step in record.writes):
        lines.append("Nothing was written. The text is kept in the run.")
    return redact("\n".join(lines))


def _write_summary(step: Step, *, dry_run: bool) -> str:
    """The outcome and, on an indented line, the start of what was or would be written."""
    line = outcome(step, dry_run=dry_run)
    if step.reply is None or not (dry_run or step.reply.wrote):
        return line
    return f"{line}\n  {redacted_excerpt(_written_text(step))}"


def _written_text(step: Step) -> str:
    """The text of a write, without a proposal's frontmatter, or its title if more follows."""
    if step.fields["command"] == "propose_edit":
        return f"{redacted_excerpt(step.fields.get('old'), 140)} → {step.payload}"
    body = step.payload[frontmatter.read(step.payload).body :].strip()
    if step.fields["command"] != "propose" or not body.startswith("# "):
        return body
    title, _, rest = body.removeprefix("# ").partition("\n")
    return rest or title


def outcome(step: Step, *, dry_run: bool) -> str:
    """One line on an append, a proposal or an edit."""
    do, did = _VERBS[step.fields["command"]]
    if step.reply is None:
        target = redacted_excerpt(step.fields.get("note") or step.fields.get("name") or "a note")
        if step.is_pending:
            return f"Not confirmed: {do} {target}. Retry the run to finish it."
        return f"Could not {do} {target}: {redacted_excerpt(step.refusal)}"
    if dry_run:
        return f"Would {do} {step.reply.path}."
    return f"{did} {step.reply.path}." if step.reply.wrote else f"Already in {step.reply.path}."


def redacted_excerpt(value: object, chars: int = 300) -> str:
    """Shorten to one line. Secrets go first: half of one would no longer be recognised."""
    return excerpt(redact(str(value)), chars)
