"""Where the services meet: typed requests and events over a transport of bytes."""

from verger.shared.bus.typed import Bus, Handler

__all__ = ["Bus", "Handler"]
