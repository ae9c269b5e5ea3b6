"""The pages."""

from collections.abc import Callable
from functools import partial
from typing import Literal, get_args
from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response

from doorstep.core.events import Label
from doorstep.delivery.learning import LEAST_LABELS
from doorstep.service.station import Station
from doorstep.service.web import api
from doorstep.service.web.lookups import TheCamera, TheStation, find_entry
from doorstep.service.web.rendering import render

router = APIRouter()

PAGE_EVENTS = 24
_UNSURE_FIRST = 6

Filter = Literal["parcels", "delivery", "pickup", "unsure", "all"]
_FILTERS: dict[Filter, tuple[str, list[Label]]] = {
    "parcels": ("Parcels", ["delivery", "pickup"]),
    "delivery": ("Deliveries", ["delivery"]),
    "pickup": ("Pickups", ["pickup"]),
    "unsure": ("Unsure", ["unsure"]),
    "all": ("All", list(get_args(Label))),
}


@router.get("/")
def timeline(
    request: Request, station: TheStation, show: Filter = "parcels", camera: str = "", before: str = ""
) -> Response:
    def link(**changes: str) -> str:
        query = {"show": show, "camera": camera} | changes
        return "/?" + urlencode({key: value for key, value in query.items() if value})

    page = _page(request, station)
    events = api.events(station, camera, _FILTERS[show][1], before, PAGE_EVENTS + 1)
    front = show == "parcels" and not before
    return page(
        "timeline.html",
        events=events[:PAGE_EVENTS],
        older=link(before=events[PAGE_EVENTS - 1].id) if len(events) > PAGE_EVENTS else None,
        unsure=api.events(station, camera, ["unsure"], None, _UNSURE_FIRST) if front else [],
        filters={key: words for key, (words, _) in _FILTERS.items()},
        show=show,
        chosen=camera,
        link=link,
    )


@router.get("/events/{event_id}")
def event(request: Request, station: TheStation, event_id: str) -> Response:
    return _page(request, station)("event.html", event=api.event(station, find_entry(station, event_id)))


@router.get("/cameras")
def cameras(request: Request, station: TheStation) -> Response:
    return _page(request, station)("cameras.html", retention=station.config.retention, least_reviews=LEAST_LABELS)


@router.get("/cameras/{camera_id}")
def zones(request: Request, station: TheStation, camera: TheCamera) -> Response:
    return _page(request, station)("zones.html", camera=api.camera(station, camera))


def _page(request: Request, station: Station) -> Callable[..., Response]:
    """Call it before reading anything else. A page whose revision is newer than its content would stay stale."""
    return partial(render, request, status=api.status(station), cameras=api.cameras(station))
