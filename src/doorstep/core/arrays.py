"""Names for the arrays that pass between stages."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
Image = NDArray[Any]
"""A picture: height x width x 3, uint8, in OpenCV's BGR order."""
