"""Doctor's requests and its report: what is wrong with a vault, and what to do about it."""

from typing import Literal, NamedTuple

from verger.shared.access import Permission
from verger.shared.messages.base import Message, Request, Service, Text, VaultRequest

Severity = Literal["error", "warning", "info"]

CASES = 50


class Case(Message):
    paths: list[str]
    detail: str
    count: int = 1
    """How much of the finding's count this case stands for."""


class Finding(Message):
    kind: str
    severity: Severity
    title: str
    remedy: str
    count: int
    cases: list[Case]
    """The first of them, worst first. One case may stand for many notes with the same fault."""


class Diagnosis(NamedTuple):
    """A kind of problem, which becomes a finding once it has cases."""

    kind: str
    severity: Severity
    title: str
    remedy: str

    def found(self, cases: list[Case], count: int | None = None) -> list[Finding]:
        total = sum(case.count for case in cases) if count is None else count
        return [Finding(*self, total, cases[:CASES])] if cases else []


class Report(Message):
    note_count: int
    findings: list[Finding]
    """The most severe first."""


class Examine(VaultRequest[Report]):
    """Report a vault's problems, each with its remedy."""

    service = Service.TRIAGE
    timeout = 120
    permission = Permission.READ


class ExamineFolder(Request[Report]):
    """Report on a folder that is not mounted, changing nothing."""

    service = Service.TRIAGE
    timeout = 300

    path: Text
