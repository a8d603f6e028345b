"""Notifications to the addresses in VERGER_NOTIFY."""

from verger.shared.messages.base import Message, Request


class Delivery(Message):
    target: str
    """Its place in VERGER_NOTIFY and its kind of service. The URL is a secret."""
    sent: bool
    problem: str | None = None


class Deliveries(Message):
    deliveries: list[Delivery]


class SendTestNotification(Request[Deliveries]):
    """Send a notification to each address in VERGER_NOTIFY, and tell how it went."""

    timeout = 30
