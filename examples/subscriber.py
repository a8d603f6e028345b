"""Print each change to any vault, beginning with those made while this program was away.

It needs `pip install nats-py`. Under compose:

    password=$(docker compose exec nats cat /nats/subscriber-password)
    NATS_URL=nats://subscriber:$password@127.0.0.1:4222 python examples/subscriber.py
"""

import asyncio
import json
import os
from contextlib import suppress
from typing import Any

import nats


def react(event: dict[str, Any]) -> None:
    """An event can come twice, with the same `id`: what is done here must be safe to repeat."""
    for change in event["changes"]:
        print(event["vault"], change["change"], change["path"], flush=True)


async def main() -> None:
    async with await nats.connect(os.environ["NATS_URL"], max_reconnect_attempts=-1) as client:
        # NATS remembers how far each durable name has read. Give each of your programs its own.
        events = await client.jetstream().pull_subscribe(
            "verger.events.*.fs.changed", durable="example", stream="VERGER_EVENTS"
        )
        while True:
            with suppress(TimeoutError):
                for message in await events.fetch():
                    react(json.loads(message.data))
                    await message.ack()


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        asyncio.run(main())
