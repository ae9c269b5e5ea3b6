"""The JSON API."""

from typing import Annotated, Literal, get_args

from fastapi import APIRouter, Query
from pydantic import BaseModel, StrictBool

from doorstep.core.events import ALERTS, Label
from doorstep.service import learning
from doorstep.service.config import Areas
from doorstep.service.web.lookups import TheCamera, TheEntry, TheStation, find_entry
from doorstep.service.web.shapes import CameraShape, EventShape, StatusShape

router = APIRouter(prefix="/api")

MOST_EVENTS = 500


class Review(BaseModel, extra="forbid"):
    label: Literal["delivery", "pickup", "other"] | None


class Switches(BaseModel, extra="forbid"):
    delivery: StrictBool | None = None
    pickup: StrictBool | None = None


@router.get("/events")
def events(
    station: TheStation,
    camera: str | None = None,
    label: Annotated[list[Label] | None, Query(description="The user's review counts, where there is one.")] = None,
    before: Annotated[str | None, Query(description="The id of the last event of the page before.")] = None,
    limit: Annotated[int, Query(ge=1, le=MOST_EVENTS)] = 50,
) -> list[EventShape]:
    """The newest first."""
    last = find_entry(station, before) if before else None
    entries = station.store.timeline(label or get_args(Label), limit, camera or None, last)
    return [EventShape.of(entry, station) for entry in entries]


@router.get("/events/{event_id}")
def event(station: TheStation, entry: TheEntry) -> EventShape:
    return EventShape.of(entry, station)


@router.put("/events/{event_id}/review")
def review(station: TheStation, entry: TheEntry, review: Review) -> EventShape:
    """Confirm or correct a verdict, or take that back with null."""
    station.doors.review(entry, review.label)
    return event(station, find_entry(station, entry.id))


@router.get("/cameras")
def cameras(station: TheStation) -> list[CameraShape]:
    return [CameraShape.of(camera, station) for camera in station.cameras.values()]


@router.get("/cameras/{camera_id}")
def camera(station: TheStation, camera: TheCamera) -> CameraShape:
    return CameraShape.of(camera, station)


@router.delete("/cameras/{camera_id}/waiting")
def clear(station: TheStation, camera: TheCamera) -> CameraShape:
    """Say that no parcel is waiting."""
    station.doors.clear(camera.name)
    return CameraShape.of(camera, station)


@router.patch("/cameras/{camera_id}/alerts")
def switch(station: TheStation, camera: TheCamera, switches: Switches) -> CameraShape:
    """Turn delivery or pickup alerts on or off. Events are stored either way."""
    for label in ALERTS:
        if (on := getattr(switches, label)) is not None:
            station.doors.switch(camera.name, label, on)
    return CameraShape.of(camera, station)


@router.put("/cameras/{camera_id}/areas")
def draw(station: TheStation, camera: TheCamera, areas: Areas) -> CameraShape:
    """Replace the zones and masks."""
    station.draw(camera.name, areas)
    return CameraShape.of(camera, station)


@router.post("/cameras/{camera_id}/learning")
def learn(station: TheStation, camera: TheCamera) -> dict[str, object]:
    """Learn from this camera's reviews. The result is kept only if it makes fewer mistakes."""
    outcome = learning.learn_from_reviews(station.store, camera.name, station.model)
    return outcome.model_dump() | {"detail": outcome.words()}


@router.delete("/cameras/{camera_id}/learning")
def unlearn(station: TheStation, camera: TheCamera) -> dict[str, str]:
    """Take back the last thing that was learnt."""
    return {"detail": learning.undo(station.store, camera.name)}


@router.get("/status")
def status(station: TheStation) -> StatusShape:
    return StatusShape.of(station)
