"""Pictures and clips, behind the login or a link that expires."""

import asyncio
import time
from typing import Annotated

import cv2
from fastapi import APIRouter, Depends, HTTPException, Response
from fastapi.responses import FileResponse

from doorstep.service.entries import Entry
from doorstep.service.web.lookups import TheCamera, TheEntry, TheStation, find_entry

router = APIRouter(default_response_class=Response)

# An alert comes before its clip, and is often tapped at once.
_CLIP_DUE_S = 20.0
_KEEP = {"cache-control": "private, max-age=3600"}


@router.get("/api/events/{event_id}/picture.jpg")
def picture(station: TheStation, entry: TheEntry) -> Response:
    if jpeg := station.store.picture(entry.id):
        return Response(jpeg, media_type="image/jpeg", headers=_KEEP)
    raise HTTPException(404, "This event has no picture.")


@router.get("/api/events/{event_id}/clip.mp4")
async def clip(station: TheStation, entry: TheEntry) -> Response:
    path = station.store.clip_path(entry.id)
    while not path.exists():
        if not 0 <= time.time() - entry.stored_s < _CLIP_DUE_S:
            raise HTTPException(404, "This event has no clip.")
        await asyncio.sleep(0.25)
    return FileResponse(path, media_type="video/mp4", headers=_KEEP)


@router.get("/api/cameras/{camera_id}/picture.jpg")
def live_picture(camera: TheCamera) -> Response:
    if (image := camera.picture()) is None:
        raise HTTPException(404, "The camera has sent no picture yet.")
    return Response(cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, 80))[1].tobytes(), media_type="image/jpeg")


def _shared(station: TheStation, event_id: str, expires: str, signature: str) -> Entry:
    if not station.access.is_link(event_id, expires, signature):
        raise HTTPException(403, "This link has expired, or is incomplete. Log in to see the event.")
    return find_entry(station, event_id)


@router.get("/shared/{event_id}/{expires}/{signature}/picture.jpg", include_in_schema=False)
def shared_picture(station: TheStation, entry: Annotated[Entry, Depends(_shared)]) -> Response:
    return picture(station, entry)


@router.get("/shared/{event_id}/{expires}/{signature}/clip.mp4", include_in_schema=False)
async def shared_clip(station: TheStation, entry: Annotated[Entry, Depends(_shared)]) -> Response:
    return await clip(station, entry)
