"""Doorstep finds parcel deliveries and pickups in fixed-camera video."""

from typing import TYPE_CHECKING, Any

from doorstep.core.errors import DoorstepError, ModelError, VideoError
from doorstep.core.events import Event

if TYPE_CHECKING:
    from doorstep.api.scanning import scan

__all__ = ["DoorstepError", "Event", "ModelError", "VideoError", "scan"]


def __getattr__(name: str) -> Any:
    """Load OpenCV, PyAV and ONNX Runtime only when they are needed."""
    if name == "scan":
        from doorstep.api.scanning import scan

        return scan
    raise AttributeError(f"module 'doorstep' has no attribute '{name}'")
