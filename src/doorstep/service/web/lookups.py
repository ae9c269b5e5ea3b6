"""What routes ask for: the station, and the camera or event that their address names."""

from typing import Annotated

from fastapi import Depends, HTTPException, Request

from doorstep.service.cameras.camera import Camera
from doorstep.service.config import slug
from doorstep.service.entries import Entry
from doorstep.service.station import Station


async def _station(request: Request) -> Station:
    station: Station = request.app.state.station
    return station


TheStation = Annotated[Station, Depends(_station)]


async def _camera(station: TheStation, camera_id: str) -> Camera:
    for name, camera in station.cameras.items():
        if camera_id in (name, slug(name)):
            return camera
    raise HTTPException(404, "There is no such camera.")


def find_entry(station: TheStation, event_id: str) -> Entry:
    if entry := station.store.get(event_id):
        return entry
    raise HTTPException(404, "There is no such event. It may have been deleted for its age.")


TheCamera = Annotated[Camera, Depends(_camera)]
TheEntry = Annotated[Entry, Depends(find_entry)]
