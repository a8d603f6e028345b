"""What is wrong with a vault, and what to do about it."""

from typing import Literal

from verger.shared.messages.base import Message, Request, Service, Text, VaultRequest


class Case(Message):
    paths: list[str]
    detail: str


class Finding(Message):
    kind: str
    severity: Literal["error", "warning", "info"]
    title: str
    remedy: str
    count: int
    cases: list[Case]
    """The first of them, worst first."""


class Report(Message):
    note_count: int
    findings: list[Finding]


class Examine(VaultRequest[Report]):
    """Report a vault's problems, each with its remedy."""

    service = Service.TRIAGE
    timeout = 120


class ExamineFolder(Request[Report]):
    """Report on a folder that is not mounted, changing nothing."""

    service = Service.TRIAGE
    timeout = 300

    path: Text
