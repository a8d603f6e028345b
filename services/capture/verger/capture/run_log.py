"""A capture's run directory: what was read, decided and written, and why. Every method blocks."""

import msgspec

from verger.capture.agents import Agent
from verger.capture.model.api import Question
from verger.capture.record import Record, Turn
from verger.capture.report import outcome, redacted_excerpt, report
from verger.capture.runvault import RunVault, code_block
from verger.shared.errors import VergerError
from verger.shared.messages.agents import Mentions


class RunLog:
    """Writes a run's files. Others' text goes in code blocks, so it cannot pose as the log."""

    def __init__(self, vault: RunVault, record: Record) -> None:
        self._vault, self._record = vault, record

    def save_text(self) -> None:
        record = self._record
        heading = f"# Captured text\n\nReceived {record.time} for the vault `{record.vault}`."
        self._save("00_planning", "task_list", heading, code_block(record.request.text))

    def save_mentions(self, agent: Agent, mentions: Mentions) -> None:
        notes = "\n".join(f"{note.path}: {note.title}" for note in mentions.notes) or "None."
        heading = f"# Notes matched beforehand\n\nGiven to the agent `{agent.name}`."
        self._save("00_planning", "matched-notes", heading, code_block(notes))

    def save_turn(self, number: int, turn: Turn) -> None:
        parts = [f"# Turn {number}"]
        if turn.text.strip():
            parts += ["## The model said", code_block(turn.text)]
        for step in turn.steps:
            parts += ["## Call", code_block(step.arguments), "### Result", code_block(step.result)]
        command = turn.steps[0].fields.get("command", "call") if turn.steps else "answer"
        folder = f"{number:02}_{redacted_excerpt(command, 20)}".replace("/", "-")
        self._save(folder, "turn", *parts)

    def save_transcript(
        self, question: Question, model: str | None, reply: Turn | VergerError
    ) -> None:
        metadata = {"model": model, "schema": question.schema, "earlier turns": question.turns}
        self._vault.save_llm_transcript(
            "capture",
            question.user,
            question.system,
            msgspec.to_builtins(reply) if isinstance(reply, Turn) else reply,
            msgspec.to_builtins(metadata),
        )

    def save_outcome(self) -> None:
        record, dry_run = self._record, self._record.request.dry_run
        ending = f"Failed: {record.failure.message}" if record.failure else "Done."
        turns = [_turn_summary(number, turn) for number, turn in enumerate(record.turns, 1)]
        self._save("00_plan-trace", "trace", "# Trace", *turns, "## End", code_block(ending))
        writes = [
            code_block(f"{outcome(step, dry_run=dry_run)}\n\n{step.payload}")
            for step in record.writes
        ]
        name = "delivery_record_dryrun" if dry_run else "delivery_record"
        self._save("98_dispatch", name, "# Writes", *(writes or ["None."]))
        summary = code_block(f"{report(record)}\n\n{ending}")
        self._save("99_summary", "final_answer", "# Summary", summary)

    def _save(self, step: str, name: str, *parts: str) -> None:
        text = "\n\n".join(part.removesuffix("\n") for part in parts)
        self._vault.save_artifact(step, name, f"{text}\n")


def _turn_summary(number: int, turn: Turn) -> str:
    lines = [f"The model said: {redacted_excerpt(turn.text) or '(nothing)'}"]
    for step in turn.steps:
        result = "no reply" if step.is_pending else redacted_excerpt(step.result)
        call = f"{redacted_excerpt(step.tool)} {redacted_excerpt(step.arguments)}"
        lines += [call, f"  → {result}"]
    return f"## Turn {number}\n\n" + code_block("\n".join(lines))
