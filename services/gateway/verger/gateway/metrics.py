"""Prometheus figures: the gateway's own, and those that the services report."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Histogram, Metric, generate_latest

from verger.shared.messages.health import Sample

_SECONDS = (0.0005, 0.002, 0.01, 0.05, 0.25, 1, 5, 30)


class RequestMetrics:
    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        count = Counter(
            "verger_http_requests",
            "Requests answered.",
            ("route", "status"),
            registry=self._registry,
        )
        seconds = Histogram(
            "verger_http_request_seconds",
            "Time taken to answer.",
            ("route",),
            registry=self._registry,
            buckets=_SECONDS,
        )
        # Looking a series up costs more than updating it.
        self._count = cache(count.labels)
        self._seconds = cache(seconds.labels)

    def record(self, route: str, status: int, seconds: float) -> None:
        self._count(route, status).inc()
        self._seconds(route).observe(seconds)

    def text(self) -> bytes:
        return generate_latest(self._registry)


@dataclass
class Samples:
    samples: Iterable[Sample]

    def collect(self) -> Iterable[Metric]:
        families: dict[str, Metric] = {}
        for sample in self.samples:
            counter = sample.kind == "counter"
            name = sample.name.removesuffix("_total") if counter else sample.name
            family = families.setdefault(name, Metric(name, sample.help, sample.kind))
            family.add_sample(f"{name}_total" if counter else name, sample.labels, sample.value)
        return families.values()

    def text(self) -> bytes:
        return generate_latest(self)
