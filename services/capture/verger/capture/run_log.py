"""A capture's run directory: what was read, decided and written, and why. Every method blocks."""

import msgspec

from verger.capture.agents import Agent
from verger.capture.model.api import Question
from verger.capture.record import Record, Turn
from verger.capture.report import one_line, outcome, report
from verger.capture.runvault import RunVault, code_block
from verger.shared.errors import VergerError
from verger.shared.messages.agents import Mentions


class RunLog:
    """Writes a run's files. Others' text goes in code blocks, so it cannot pose as the log."""

    def __init__(self, vault: RunVault, record: Record) -> None:
        self._vault, self._record = vault, record

    def text(self) -> None:
        record = self._record
        heading = f"# Captured text\n\nReceived {record.time} for the vault `{record.vault}`."
        self._save("00_planning", "task_list", heading, code_block(record.request.text))

    def mentions(self, agent: Agent, mentions: Mentions) -> None:
        notes = "\n".join(f"{note.path}: {note.title}" for note in mentions.notes) or "None."
        heading = f"# Notes matched beforehand\n\nGiven to the agent `{agent.name}`."
        self._save("00_planning", "matched-notes", heading, code_block(notes))

    def turn(self, number: int, turn: Turn) -> None:
        parts = [f"# Turn {number}"]
        if turn.text.strip():
            parts += ["## The model said", code_block(turn.text)]
        for step in turn.steps:
            parts += ["## Call", code_block(step.arguments), "### Result", code_block(step.result)]
        command = turn.steps[0].fields.get("command", "call") if turn.steps else "answer"
        self._save(f"{number:02}_{one_line(command, 20).replace('/', '-')}", "turn", *parts)

    def transcript(self, question: Question, model: str | None, reply: Turn | VergerError) -> None:
        metadata = {"model": model, "schema": question.schema, "earlier turns": question.turns}
        self._vault.save_llm_transcript(
            "capture",
            question.user,
            question.system,
            msgspec.to_builtins(reply) if isinstance(reply, Turn) else reply,
            msgspec.to_builtins(metadata),
        )

    def finish(self) -> None:
        record, dry_run = self._record, self._record.request.dry_run
        ending = f"Failed: {record.failure.message}" if record.failure else "Done."
        hops = [_turn_summary(number, turn) for number, turn in enumerate(record.turns, 1)]
        self._save("00_plan-trace", "trace", "# Trace", *hops, "## End", code_block(ending))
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
    lines = [f"The model said: {one_line(turn.text) or '(nothing)'}"]
    for step in turn.steps:
        result = "no reply" if step.is_pending else one_line(step.result)
        lines += [f"{one_line(step.tool)} {one_line(step.arguments)}", f"  → {result}"]
    return f"## Turn {number}\n\n" + code_block("\n".join(lines))
