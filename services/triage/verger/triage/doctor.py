"""What is wrong with a vault or a folder: the indexer examines its notes, and triage the rest."""

import asyncio
import os
from pathlib import Path
from typing import get_args

from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Call
from verger.shared.messages.doctor import (
    CASES,
    Case,
    Diagnosis,
    Examine,
    ExamineFolder,
    Finding,
    Report,
    Severity,
)
from verger.shared.messages.peer import ExamineNotes
from verger.shared.paths import VAULT_JSON, is_excluded, printable
from verger.triage.git.program import GitError, NeverCommitsError
from verger.triage.git.repository import nested_warning, open_repository
from verger.triage.vaults import places
from verger.triage.vaults.own_inbox import sort_inbox
from verger.triage.writing.state import Triage
from verger.triage.writing.vault import WritableVault

_UNWRITABLE = Diagnosis(
    "unwritable",
    "error",
    "Verger cannot write here",
    "Fix the cause. The user that Verger runs as must be able to write to each folder.",
)
_GIT_BLOCKED = Diagnosis(
    "git_blocked",
    "error",
    "Git cannot commit",
    "Fix the cause. Decisions still stand meanwhile, and are committed once git can.",
)
_SYNC_FAILING = Diagnosis(
    "sync_failing",
    "error",
    "The timed sync fails",
    "Fix the cause, then run `verger vault sync`. Until then, changes may not reach either side.",
)
_INTERRUPTED = Diagnosis(
    "interrupted",
    "warning",
    "Writes cut short by a crash, whose files then changed",
    "Verger left the files as it found them. Check each, and repeat the change if it is missing. "
    "A file stays listed until Verger next writes it, or the ledger is pruned.",
)
_WAITING = Diagnosis(
    "commits_waiting",
    "warning",
    "Decisions that wait for their commit",
    "Fix what blocks git. They are then committed in order, automatically.",
)
_OWN_NOTES = Diagnosis(
    "own_notes_in_inbox",
    "warning",
    "Notes in the inbox that no agent proposed",
    "They count as proposals, so rejecting all deletes them. To keep them as ordinary notes, run "
    "`verger vault fit`, which gives Verger an inbox of its own.",
)
_NO_GIT = Diagnosis(
    "no_git",
    "info",
    "Decisions are not committed to git",
    "History and undo work without git. Commits and sync need a repository whose top is the vault.",
)
_UNCOMMITTED = Diagnosis(
    "uncommitted",
    "info",
    "Changes that are not committed",
    "Run `verger vault commit`, or set a timer with `verger vault update --commit-every SECONDS`.",
)


async def examine(triage: Triage, request: Examine, call: Call) -> Report:
    return await _examine_vault(triage, triage.resolve(request.vault, call), call)


async def examine_folder(triage: Triage, request: ExamineFolder, call: Call) -> Report:
    root = await asyncio.to_thread(places.chosen_folder, triage.settings, request.path)
    if vault := next((each for each in triage.vaults.values() if each.root == root), None):
        return await _examine_vault(triage, vault, call)
    findings = await asyncio.to_thread(_unmounted_findings, triage, root)
    return await _add_note_findings(triage, root, findings, call)


async def _examine_vault(triage: Triage, vault: WritableVault, call: Call) -> Report:
    if not await asyncio.to_thread(os.path.exists, vault.root / VAULT_JSON):
        # The indexer reports the outage. Git would report every note as deleted.
        return await _add_note_findings(triage, vault.root, [], call)
    await vault.refresh(call)
    # Under the write lock, so that a commit of Verger's own is not reported as stuck.
    async with vault.writing(call):
        findings = await vault.run(lambda: _mounted_findings(vault))
    if not any(each.kind == _GIT_BLOCKED.kind for each in findings):
        findings += await asyncio.to_thread(_uncommitted, vault.root)
    return await _add_note_findings(triage, vault.root, findings, call)


async def _add_note_findings(
    triage: Triage, root: Path, findings: list[Finding], call: Call
) -> Report:
    report = await triage.bus.ask(ExamineNotes(str(root)), call)
    ranks = get_args(Severity)
    report.findings = sorted(
        findings + report.findings, key=lambda each: ranks.index(each.severity)
    )
    return report


def _unmounted_findings(triage: Triage, root: Path) -> list[Finding]:
    places.check_folder(triage.settings, triage.registry, root)
    if not root.is_dir():
        raise VergerError(Code.NOT_FOUND, f"There is no folder at {root}.")
    # Mounting starts a repository where there can be one.
    has_git = (root / ".git").exists() or nested_warning(root)
    return _read_only_folders(root) + (
        (_git_problems(root) or _uncommitted(root)) if has_git else []
    )


def _mounted_findings(vault: WritableVault) -> list[Finding]:
    refusal = _UNWRITABLE.found(
        [Case([], vault.unavailable_reason)] if vault.unavailable_reason else []
    )
    blocked = _GIT_BLOCKED.found([Case([], vault.uncommitted)] if vault.uncommitted else [])
    failure = vault.mount.sync_failure
    ledger = vault.history
    waiting = [Case([], commit.message) for commit in ledger.pending_commits()]
    unsure = [
        Case([write.path], f"The write was '{write.operation}', by {write.actor}.")
        for write in ledger.interrupted_writes()
    ]
    return [
        *(_read_only_folders(vault.root) or refusal),
        *(_git_problems(vault.root) or blocked),
        *_SYNC_FAILING.found([Case([], failure)] if failure else []),
        *_INTERRUPTED.found(unsure),
        *_WAITING.found(waiting),
        *_OWN_NOTES.found([Case([path], "") for path in sort_inbox(vault, ledger).own_notes]),
    ]


def _read_only_folders(root: Path) -> list[Finding]:
    if not os.access(root, os.W_OK):
        return _UNWRITABLE.found([Case([], f"{root} is read-only.")])
    folders = (
        each for each in sorted(root.iterdir()) if not is_excluded(each.name) and each.is_dir()
    )
    closed = (folder for folder in folders if not os.access(folder, os.W_OK))
    return _UNWRITABLE.found([Case([f"{each.name}/"], "It is read-only.") for each in closed])


def _git_problems(root: Path) -> list[Finding]:
    try:
        with open_repository(root) as repository:
            repository.refuse_blocked()
    except NeverCommitsError as error:
        return _NO_GIT.found([Case([], str(error))])
    except GitError as error:
        return _GIT_BLOCKED.found([Case([], str(error))])
    return []


def _uncommitted(root: Path) -> list[Finding]:
    try:
        with open_repository(root) as repository:
            paths = repository.pending()
    except NeverCommitsError:
        return []
    except GitError as error:
        return _GIT_BLOCKED.found([Case([], str(error))])
    return _UNCOMMITTED.found([Case([printable(path)], "") for path in paths[:CASES]], len(paths))
