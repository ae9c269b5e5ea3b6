"""`/healthz`, and metrics for Prometheus."""

from collections.abc import Iterator

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST, PROCESS_COLLECTOR, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from doorstep.service.station import Station
from doorstep.service.web.lookups import TheStation

router = APIRouter()


@router.head("/healthz", include_in_schema=False)
@router.get("/healthz")
def health(station: TheStation, response: Response) -> dict[str, str]:
    """Open to all, so it names nothing. It fails only when a restart would help."""
    if not station.is_whole:
        response.status_code = 503
        return {"status": "failing"}
    offline = any(camera.health.problem for camera in station.cameras.values())
    troubled = offline or station.store.problem or any(map(station.channel_problem, station.outbox.senders))
    return {"status": "degraded" if troubled else "ok"}


@router.get("/metrics", response_class=Response)
def metrics(station: TheStation) -> Response:
    return Response(generate_latest(_Readings(station)), media_type=CONTENT_TYPE_LATEST)


class _Readings(Collector):
    def __init__(self, station: Station) -> None:
        self._station = station

    def collect(self) -> Iterator[Metric]:
        station = self._station
        cameras, senders = station.cameras.items(), station.outbox.senders.items()
        yield _family("events_total", "Events", "camera label", dict(station.doors.counts))
        yield _family("camera_up", "1 if online", "camera", {(n,): c.health.state == "online" for n, c in cameras})
        yield _family(
            "camera_failures_total", "Lost or failed connections", "camera", {(n,): c.failures for n, c in cameras}
        )
        yield _family("parcels_waiting", "Parcels", "camera", {(n,): len(station.doors[n].waiting) for n, _ in cameras})
        yield _family("alerts_sent_total", "Alerts sent", "channel", {(n,): s.sent for n, s in senders})
        yield _family("alert_failures_total", "Tries that failed", "channel", {(n,): s.failures for n, s in senders})
        yield _family("alerts_owed", "Alerts in the outbox", "channel", {(n,): len(s.queue) for n, s in senders})
        yield _family("store_bytes", "Size of events, pictures and clips", "", {(): station.used_bytes})
        yield _family("store_writable", "0 if the disk is full or failing", "", {(): not station.store.problem})
        yield from PROCESS_COLLECTOR.collect()


def _family(name: str, meaning: str, labels: str, samples: dict[tuple[str, ...], int]) -> Metric:
    kind = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
    family = kind(f"doorstep_{name}", meaning, labels=labels.split())
    for values, reading in samples.items():
        family.add_metric(values, reading)
    return family
