"""Doorstep finds parcel deliveries, pickups and tiny moving objects in fixed-camera video."""

import importlib
from typing import TYPE_CHECKING, Any

from doorstep.core.errors import DoorstepError, ModelError, VideoError
from doorstep.core.events import Event

if TYPE_CHECKING:
    from doorstep.api.scanning import scan
    from doorstep.api.spotting import spot
    from doorstep.tiny.detections import Detections

__all__ = ["Detections", "DoorstepError", "Event", "ModelError", "VideoError", "scan", "spot"]
_MODULES = {"scan": "api.scanning", "spot": "api.spotting", "Detections": "tiny.detections"}


def __getattr__(name: str) -> Any:
    """Load OpenCV, PyAV and ONNX Runtime only when they are needed."""
    if name in _MODULES:
        return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
    raise AttributeError(f"module 'doorstep' has no attribute '{name}'")
