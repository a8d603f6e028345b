"""One attempt at a run: ask the model, make its calls, and repeat."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from verger.capture.agents import Agent, load_agent
from verger.capture.model.api import Question, model_failed
from verger.capture.model.client import Model
from verger.capture.prompts.structured import StructuredPrompt
from verger.capture.prompts.with_tool import system_prompt, user_prompt
from verger.capture.record import Record, Step, Turn
from verger.capture.run_log import RunLog
from verger.capture.store import RunStore
from verger.shared import limits, tool
from verger.shared.access import Principal, Role
from verger.shared.bus import Bus
from verger.shared.errors import Code, VergerError
from verger.shared.messages.agents import (
    FindMentions,
    GetPrompt,
    Mentions,
    Propose,
    ToolLinks,
    ToolRead,
    ToolReply,
)
from verger.shared.messages.base import Call, Request
from verger.shared.messages.vaults import ResolveVault, VaultIdentity
from verger.shared.notes.names import kebab
from verger.shared.secrets import find_key, redact
from verger.shared.wording import excerpt


@dataclass
class RunAttempt:
    """Takes a run from where its record stands to its end.

    A call is saved before it is made, under a key of its own, so making it again is safe.
    """

    bus: Bus
    model: Model
    store: RunStore
    record: Record
    caller: Call
    actor: str = ""
    """The name that signs the writes, once the agent is loaded."""

    @property
    def run_log(self) -> RunLog:
        return self.store.log_of(self.record)

    async def run(self) -> None:
        record = self.record
        agent = await asyncio.to_thread(
            load_agent, self.model.settings.agents, record.request.agent
        )
        self.actor = f"{agent.name} for {record.editor}" if record.editor else agent.name
        vault = await self._resolve(record.vault)
        record.vault, record.vault_uid = vault.id, vault.uid
        mentions = await self.bus.ask(FindMentions(vault.id, record.request.text), self._as_agent())
        await self._check_agent_vault(agent)
        await asyncio.to_thread(self.run_log.save_mentions, agent, mentions)
        turns = limits.CAPTURE_TURNS
        if record.conversation:
            await self._repeat_reads()
            await self._make_calls()
        elif not self.model.settings.model:
            await self._save_and_run(Turn("", [_raw_proposal(record)], last=True))
        elif not self.model.starts_with_tool:
            await self._ask_structured(agent, mentions)
            turns -= 1
        if not (record.conversation and record.turns[-1].last):
            await self._ask_with_tool(agent, mentions, turns)

    async def _check_agent_vault(self, agent: Agent) -> None:
        """Refuse an agent whose definition does not name this vault."""
        if self.record.request.agent is None or agent.vault == self.record.vault:
            return
        if agent.vault is None or (await self._resolve(agent.vault)).id != self.record.vault:
            raise VergerError(
                Code.FORBIDDEN,
                f"The agent {agent.name} has no tool for this vault. "
                f"Give its definition the line `vault: {self.record.vault}`.",
            )

    async def _ask_structured(self, agent: Agent, mentions: Mentions) -> None:
        prompt = StructuredPrompt(self.record.request.text, mentions, self._find_note)
        for path in prompt.notes_to_check():
            with suppress(VergerError):  # It may have just gone.
                note = await self.bus.ask(ToolRead(self.record.vault, path), self._as_agent())
                prompt.show_note(path, note.text)
        turn = await self._ask(prompt.question(agent))
        if not turn.steps and (steps := await prompt.steps(turn.text)) is not None:
            turn.steps, turn.last = steps, True
        await self._save_and_run(turn)
        if not self.record.conversation and self.model.settings.model_mode == "single":
            raise model_failed(
                "The model did not reply in the form that was asked for. "
                "Try VERGER_MODEL_MODE=tools."
            )

    async def _ask_with_tool(self, agent: Agent, mentions: Mentions, turns: int) -> None:
        index = await self.bus.ask(GetPrompt(vault=self.record.vault), self._as_agent())
        system = system_prompt(agent, index.prompt)
        user = user_prompt(self.record.request.text, mentions)
        for _ in range(turns):
            turn = await self._ask(Question(system, user, self.record.conversation))
            if not (turn.steps or turn.text.strip() or self.record.conversation):
                raise model_failed("The model's reply was empty.")
            # Servers' finish reasons disagree with their calls; only the calls are believed.
            turn.last = not turn.steps
            await self._save_and_run(turn)
            if turn.last:
                return
        raise model_failed(f"The model was stopped, unfinished, at {limits.CAPTURE_TURNS} turns.")

    async def _ask(self, question: Question) -> Turn:
        try:
            turn = await self.model.ask(question)
        except VergerError as error:
            await self._transcribe(question, error)
            raise
        await self._transcribe(question, turn)
        return turn

    async def _transcribe(self, question: Question, reply: Turn | VergerError) -> None:
        settings = self.model.settings
        if self.record.request.verbose or settings.log_level == "debug":
            await asyncio.to_thread(self.run_log.save_transcript, question, settings.model, reply)

    async def _save_and_run(self, turn: Turn) -> None:
        """Add a turn to the record, with a unique id for each call, and make its calls."""
        ids = {"", *(step.id for earlier in self.record.turns for step in earlier.steps)}
        self.record.turns.append(turn)
        if not (turn.steps or turn.last):
            self.record.restart_conversation()
        for position, step in enumerate(turn.steps):
            if step.id in ids:
                step.id = f"call{len(self.record.turns):03}{position:02}"
            ids.add(step.id)
        await asyncio.to_thread(self.store.save, self.record)
        await self._make_calls(new=True)

    async def _repeat_reads(self) -> None:
        """Read again what a resumed conversation holds, since a note may be hidden by now."""
        for number, turn in enumerate(self.record.conversation, self.record.start + 1):
            for position, step in enumerate(turn.steps):
                if step.reply and not step.is_write:
                    again = Step(step.id, step.tool, step.arguments)
                    await self._make_call(again, f"{number}.{position}")
                    turn.steps[position] = again

    async def _make_calls(self, *, new: bool = False) -> None:
        """Make the last turn's calls that have no outcome yet."""
        number, turn = len(self.record.turns), self.record.turns[-1]
        pending = [(at, step) for at, step in enumerate(turn.steps) if step.is_pending]
        for position, step in pending:
            await self._make_call(step, f"{number}.{position}")
            if step.is_write:
                await asyncio.to_thread(self.store.save, self.record)
        if new or pending:
            await asyncio.to_thread(self.run_log.save_turn, number, turn)

    async def _make_call(self, step: Step, place: str) -> None:
        """Give a step its reply or refusal. `place` is its turn and position, for its key."""
        record = self.record
        if step.tool != tool.NAME:
            step.refusal = f"There is no tool {step.tool[:100]!r}. The only tool is `{tool.NAME}`."
            return
        if isinstance(step.arguments, str):
            step.refusal = "The arguments were not a JSON object. Call again with valid JSON."
            return
        # With the time in it, the key stays unique should a cleaned run's id come round again.
        call = self._as_agent(f"capture/{record.id}/{record.time}/{place}")
        try:
            request = _request(record, step)
            step.reply = await self.bus.ask(request, call)
        except VergerError as error:
            # What the model could not fix fails the run, and leaves the call for a retry.
            if error.status >= 500 or error.code is Code.LIMIT_REACHED:
                raise
            step.refusal = error.message

    async def _find_note(self, name: str) -> str | None:
        """The path that a name means. An ambiguous name comes back, for the tool to refuse."""
        try:
            request = ToolLinks(vault=self.record.vault, note=name)
            return (await self.bus.ask(request, self._as_agent())).path if name.strip() else None
        except VergerError as error:
            if error.status >= 500:
                raise
            return name if error.code is Code.AMBIGUOUS else None

    async def _resolve(self, vault: str) -> VaultIdentity:
        return await self.bus.ask(ResolveVault(vault), self._as_agent())

    def _as_agent(self, key: str | None = None) -> Call:
        agent = Principal(
            f"capture:{self.actor}", self.actor, Role.AGENT, self.caller.principal.vaults
        )
        return Call(id=self.caller.id, principal=agent, run=self.record.id, key=key)


def _raw_proposal(record: Record) -> Step:
    """Propose the text as it is, less any key. The run's id keeps its name from clashing."""
    text = record.request.text.strip()
    if find_key(text):
        text = redact(text)
    title = f"Captured {record.time[:19].replace('T', ' ')}: {excerpt(text, 50)}"
    fields = {"name": kebab(f"capture {record.id}"), "content": f"# {title}\n\n{text}\n"}
    return Step("", tool.NAME, {"command": "propose", **fields}, untyped=True)


def _request(record: Record, step: Step) -> Request[ToolReply]:
    dry_run = record.request.dry_run
    if step.untyped:
        return Propose(record.vault, step.fields["name"], None, step.payload, dry_run)
    return tool.tool_request(record.vault, step.fields, dry_run=dry_run)
