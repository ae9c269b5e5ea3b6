"""What the API answers with. The pages show the same objects."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from doorstep.core.events import Event, Label
from doorstep.pipeline.view import Polygon
from doorstep.service.cameras.camera import Camera
from doorstep.service.config import slug
from doorstep.service.entries import Entry, rfc3339
from doorstep.service.learning import Outcome, in_force
from doorstep.service.station import Station


@dataclass(frozen=True)
class EventShape(Event):
    camera: str
    time: str
    review: Label | None
    picture_url: str | None
    clip_url: str | None

    @classmethod
    def of(cls, entry: Entry, station: Station) -> "EventShape":
        base, store = f"/api/events/{entry.id}", station.store
        picture = f"{base}/picture.jpg" if store.has_picture(entry.id) else None
        clip = f"{base}/clip.mp4" if store.clip_path(entry.id).exists() else None
        return cls(**entry.fields(), review=entry.review, picture_url=picture, clip_url=clip)


class CameraShape(BaseModel):
    id: str
    name: str
    source: str
    video: str | None
    state: Literal["connecting", "online", "offline"]
    since: str
    problem: str | None
    advice: str | None
    visit_open: bool
    waiting: list[EventShape]
    last_delivery: str | None
    alerts: dict[Label, bool]
    zones: tuple[Polygon, ...]
    masks: tuple[Polygon, ...]
    reviews: int
    learnt: Outcome | None

    @classmethod
    def of(cls, camera: Camera, station: Station) -> "CameraShape":
        door, health, view = station.doors[camera.name], camera.health, camera.watcher.view
        learnt = in_force(station.store.database, camera.name, station.store.model)
        return cls(
            id=slug(camera.name),
            name=camera.name,
            source=camera.source,
            video=camera.video,
            state=health.state,
            since=rfc3339(health.since_s),
            problem=health.problem,
            advice=camera.advice,
            visit_open=camera.watcher.status.visit_open,
            waiting=[EventShape.of(entry, station) for entry in door.waiting],
            last_delivery=rfc3339(door.last_delivery.unix_s) if door.last_delivery else None,
            alerts=door.alerts,
            zones=view.zones,
            masks=view.masks,
            reviews=station.store.count_examples(camera.name),
            learnt=learnt.outcome if learnt else None,
        )


class ChannelShape(BaseModel):
    name: str
    owed: int
    problem: str | None


class StatusShape(BaseModel):
    revision: str
    unsure: int
    used_bytes: int
    store_problem: str | None
    channels: list[ChannelShape]

    @classmethod
    def of(cls, station: Station) -> "StatusShape":
        channels = [
            ChannelShape(name=name, owed=len(sender.queue), problem=station.channel_problem(name))
            for name, sender in station.outbox.senders.items()
        ]
        problems = [station.store.problem, *(channel.problem for channel in channels)]
        return cls(
            revision=f"{station.revision}-{''.join(str(int(bool(each))) for each in problems)}",
            unsure=station.store.count("unsure"),
            used_bytes=station.used_bytes,
            store_problem=station.store.problem,
            channels=channels,
        )
