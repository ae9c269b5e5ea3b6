"""Colours and pictures made in code."""

import cv2
import numpy as np

from doorstep.core.arrays import Array, Image
from doorstep.core.chance import Dice


def colour(dice: Dice) -> Array:
    """BGR from 0 to 1, about as often dark, pale and vivid as clothes and bags are."""
    kind = dice.weighted({"dark": 3, "grey": 2, "pale": 1.5, "muted": 2, "vivid": 1.5})
    if kind == "vivid":
        return np.asarray(dice.permutation([dice.uniform(0.6, 1), dice.uniform(0, 1), dice.uniform(0, 0.2)]))
    low, high = {"dark": (0.03, 0.2), "pale": (0.75, 0.95)}.get(kind, (0.2, 0.7))
    return np.clip(dice.uniform(low, high) * (1 + dice.normal(0, 0.3 if kind == "muted" else 0.06, 3)), 0, 1)


def cardboard(dice: Dice) -> Array:
    return np.asarray(np.array([0.36, 0.54, 0.7]) * dice.uniform(0.7, 1.25) * (1 + dice.normal(0, 0.05, 3)))


def clouds(dice: Dice, size_wh: tuple[int, int], cells: int) -> Array:
    """Smooth noise with a spread of about 1."""
    return cv2.resize(dice.standard_normal((cells, cells), np.float32), size_wh, interpolation=cv2.INTER_CUBIC)


def pattern(dice: Dice, base: Array | None = None, side: int = 96) -> Image:
    """Boards, tiles or a plain surface, a little dirty."""
    base = colour(dice) if base is None else base
    shade = 1 + dice.uniform(0.01, 0.08) * (clouds(dice, (side, side), 5) + clouds(dice, (side, side), 24))
    for lines in (shade, shade.T)[: dice.pick((0, 0, 1, 1, 2))]:
        lines[:: dice.pick((8, 12, 16, 24, 48))] *= dice.uniform(0.4, 1.3)
    return np.asarray(np.clip(shade[..., None] * base * 255, 0, 255).astype(np.uint8))


def wrapping(dice: Dice, base: Array, side: int = 96) -> Image:
    """One colour, with some tape, labels and print on it."""
    shade = 1 + dice.uniform(0.01, 0.15) * clouds(dice, (side, side), dice.pick((3, 6, 12)))
    image = np.clip(shade[..., None] * base * 255, 0, 255).astype(np.uint8)
    for _ in range(dice.integers(0, 4)):
        x, y, width, height = (int(each) for each in dice.uniform(0.08, (0.7, 0.7, 0.4, 0.3)) * side)
        ink = dice.pick((np.full(3, 0.92), np.full(3, 0.1), colour(dice), base * 0.75)) * 255
        mark = dice.pick(("tape", "label", "print"))
        if mark == "print":
            word = "".join(dice.choice(list("aemnorsxzAEKPRU"), 5))
            cv2.putText(image, word, (x // 2, y + 15), cv2.FONT_HERSHEY_SIMPLEX, 0.6, ink.tolist(), 2)
        elif mark == "tape":
            image[y : y + height // 2 + 2] = ink.clip(0, 255)
        else:
            image[y : y + height, x : x + width] = ink.clip(0, 255)
    return np.asarray(image)
