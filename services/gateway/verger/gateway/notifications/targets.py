"""Sending one message to the addresses in VERGER_NOTIFY."""

import logging
from collections.abc import Sequence

from verger.shared.messages.notifications import Delivery
from verger.shared.secrets import redact

_TIMEOUT_SECONDS = 10


def send(urls: Sequence[str], title: str, body: str) -> list[Delivery]:
    """Send to every address at once. Blocks for at most `_TIMEOUT_SECONDS`."""
    import apprise  # It takes a third of a second, and most servers never need it.

    # Its log lines can quote an address, and an address holds a password.
    logging.getLogger("apprise").propagate = False
    targets, deliveries = apprise.Apprise(), {}
    for number, url in enumerate(urls, 1):
        if not targets.add(url, tag=f"n{number}"):
            problem = "Apprise does not understand this URL. Check it against Apprise's manual."
            deliveries[number] = Delivery(f"URL {number}", False, problem)
    with targets.notify(body, title, body_format="text", timeout=_TIMEOUT_SECONDS) as results:
        for result in results:
            number = next(n for n in range(1, len(urls) + 1) if f"n{n}" in result.tag)
            said = " ".join(entry.message for entry in result.logs()) or "It did not answer."
            name = f"URL {number} ({result.name})"
            deliveries[number] = Delivery(name, bool(result), None if result else redact(said))
    return [deliveries[number] for number in sorted(deliveries)]
