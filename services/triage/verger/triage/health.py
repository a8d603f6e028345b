"""Whether triage is ready, and its figures."""

from verger.shared.messages.base import Call
from verger.shared.messages.health import CheckTriage, Health, Sample
from verger.triage.writing.state import Triage
from verger.triage.writing.vault import WritableVault


async def check_triage(triage: Triage, request: CheckTriage, call: Call) -> Health:
    vaults = triage.vaults.values()
    return Health(
        missing=[vault.unavailable_reason for vault in vaults if vault.unavailable_reason],
        samples=[sample for vault in vaults for sample in _samples(vault)],
    )


def _samples(vault: WritableVault) -> list[Sample]:
    labels, counts, blocked = {"vault": vault.id}, vault.counts, int(bool(vault.uncommitted))
    failing = int(bool(vault.mount.sync_failure))
    return [
        Sample("verger_queue_depth", "Writes waiting or in hand.", "gauge", labels, vault.queued),
        Sample("verger_writes_total", "Ledger entries made.", "counter", labels, counts["writes"]),
        Sample("verger_commits_total", "Git commits made.", "counter", labels, counts["commits"]),
        Sample("verger_commit_blocked", "1 while git blocks a commit.", "gauge", labels, blocked),
        Sample("verger_sync_failing", "1 while the timed sync fails.", "gauge", labels, failing),
    ]
