"""The requests for each service's readiness and metrics."""

from typing import Literal

from verger.shared.messages.base import Message, Request, Service


class Sample(Message):
    """One figure for `/metrics`."""

    name: str
    help: str
    kind: Literal["gauge", "counter"]
    labels: dict[str, str]
    value: float


class Health(Message):
    missing: list[str]
    """A sentence for each thing that keeps the service from being ready."""
    samples: list[Sample]


class CheckIndexer(Request[Health]):
    service = Service.INDEXER
    timeout = 2


class CheckTriage(Request[Health]):
    service = Service.TRIAGE
    timeout = 2


class CheckCapture(Request[Health]):
    service = Service.CAPTURE
    timeout = 2
