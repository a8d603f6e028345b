"""The route that tries the notification addresses."""

import asyncio

from verger.gateway.notifications.targets import send
from verger.gateway.route import Route
from verger.gateway.state import RequestContext
from verger.shared.errors import Code, VergerError
from verger.shared.messages.notifications import Deliveries, SendTestNotification


async def send_test(context: RequestContext, request: SendTestNotification) -> Deliveries:
    urls = context.gateway.settings.notify_urls
    if not urls:
        raise VergerError(
            Code.INVALID,
            "No address is set. Set VERGER_NOTIFY on the server to Apprise URLs, such as "
            "ntfys://HOST/TOPIC, and restart Verger.",
        )
    return Deliveries(await asyncio.to_thread(send, urls, "Verger: a test", "Notifications work."))


NOTIFY_ROUTES = (Route("POST", "/api/notify/test", SendTestNotification, send_test),)
