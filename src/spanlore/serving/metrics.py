"""What Prometheus reads. No label holds anything that a client wrote."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector


class Metrics:
    def __init__(self) -> None:
        self.registry = own = CollectorRegistry()
        ProcessCollector(registry=own)
        self.requests = Counter("spanlore_requests", "Requests to tag.", ["status"], registry=own)
        self.seconds = Histogram(
            "spanlore_request_seconds", "Time to answer a request that was tagged.", registry=own
        )
        self.texts = Counter("spanlore_texts", "Texts tagged.", registry=own)
        self.queued = Gauge("spanlore_queued_requests", "Requests under way.", registry=own)
