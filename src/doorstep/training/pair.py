"""A labelled pair of views, and what light and a camera do to it."""

from __future__ import annotations

from dataclasses import dataclass, replace

import cv2
import numpy as np

from doorstep.core.arrays import Array, Image
from doorstep.core.chance import Dice
from doorstep.delivery.pairs import MAP_SIDE, MAPS, PAIR_SIDE, prepare_pair
from doorstep.synth.paint import clouds

_WH = (PAIR_SIDE, PAIR_SIDE)


@dataclass
class Pair:
    views: list[Image]
    maps: Array
    """Views x (object, person, load) x 128 x 128, from 0 to 1."""
    known: Array
    """Views x (object, person, load): whether that map can be trusted."""
    holds: bool | None = None
    """Whether the first view's visitor has a load, seen or hidden. None if there is no visitor."""

    @classmethod
    def of(cls, *views: Image) -> Pair:
        return cls(list(views), np.zeros((2, MAPS, *_WH), np.float32), np.ones((2, MAPS), bool))

    def blend(self, view: int, layer: Array, alpha: Array) -> None:
        top = np.full((*_WH, 3), layer.clip(0, 255).astype(np.uint8))
        weight = alpha.astype(np.float32)
        self.views[view] = cv2.blendLinear(top, self.views[view], weight, 1 - weight)

    def mirrored(self) -> Pair:
        return replace(self, views=[cv2.flip(view, 1) for view in self.views], maps=self.maps[..., ::-1])

    def relight(self, dice: Dice) -> None:
        """Shadows, sun, lamps and wet ground, in one view only."""
        view, cause = dice.pick((0, 1)), dice.pick(("cloud", "dapples", "patch", "patch", "glow", "clock"))
        shape: Array = np.zeros(_WH, np.float32)
        if cause == "clock":
            origin, scale, ink = (
                dice.integers(-20, 100, 2).tolist(),
                dice.scale(0.4, 2),
                (dice.pick((0, 255, 255)),) * 3,
            )
            for each in (0, 1):
                self.views[each] = cv2.putText(
                    self.views[each].copy(), f"4:{dice.integers(60):02}", origin, 0, scale, ink, 2
                )
            return
        if cause == "cloud":
            shape = np.tanh(clouds(dice, _WH, 3))
        elif cause == "dapples":
            shape = (clouds(dice, _WH, dice.pick((4, 8, 16))) > dice.uniform(0, 1.2)).astype(np.float32)
        else:
            corners = dice.normal(64, 20, 2) + dice.normal(0, dice.scale(10, 70), (5, 2))
            cv2.fillConvexPoly(shape, cv2.convexHull(corners.astype(np.int32)), (1,))
        shape = cv2.GaussianBlur(shape, (0, 0), dice.scale(1.5, 7))
        if cause == "glow":
            self.blend(view, dice.uniform(170, 255, 3), shape * dice.uniform(0.2, 1))
        else:
            gain = 1 + shape[..., None] * (dice.scale(0.5, 1.9) * (1 + dice.normal(0, 0.04, 3)) - 1).astype(np.float32)
            self.views[view] = (self.views[view] * gain).clip(0, 255).astype(np.uint8)

    def cut_off(self, dice: Dice) -> None:
        """The crop reaches past the edge of the picture."""
        depth = int(dice.uniform(4, 56))
        self.blacken(
            dice.pick((np.s_[:depth, :], np.s_[-depth:, :], np.s_[-depth:, :], np.s_[:, :depth], np.s_[:, -depth:]))
        )

    def blacken(self, edge: tuple[slice, slice]) -> None:
        self.views = [view.copy() for view in self.views]
        for layer in (*self.views, *self.maps.reshape(-1, *_WH)):
            layer[edge] = 0

    def record(self, dice: Dice, roughly: bool, least_px: int = 36) -> None:
        """Through one camera: its colours and, `roughly`, its resolution, drift, noise and compression."""
        saturation, exposure = dice.pick((0, 0.5, 0.8, 1, 1, 1, 1.2)), dice.scale(0.35, 1.3)
        colours = np.diag(1 + dice.normal(0, 0.05, 3) * saturation) @ (1 / 3 + saturation * (np.eye(3) - 1 / 3))
        haze, noise, quality = (dice.pick((0, 0, 50)) * dice.random(), dice.scale(0.5, 5), int(dice.uniform(20, 95)))
        side = int(min(PAIR_SIDE, dice.scale(least_px, 190)))
        for view, image in enumerate(self.views):
            gain = colours * exposure * (1 + dice.normal(0, 0.05)) * (1 - haze / 255)
            image = cv2.transform(image, np.column_stack((gain, np.full(3, haze))))
            if roughly:
                drift = np.column_stack((np.eye(2), dice.normal(0, dice.pick((0.1, 0.3, 1)), 2)))
                image = cv2.warpAffine(image, drift, _WH, borderMode=cv2.BORDER_REPLICATE)
                image = cv2.resize(image, (side, side), interpolation=cv2.INTER_AREA)
                grain = (noise * dice.standard_normal((side, side), np.float32)).round().astype(np.int16)
                image = cv2.add(image, cv2.merge([grain] * 3), dtype=cv2.CV_8U)
                packed = cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, quality))[1]
                image = cv2.resize(np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR)), _WH)
            self.views[view] = image

    def arrays(self) -> tuple[Array, Array, Array]:
        """The network's input, its targets, and which of them are known. A half-covered cell counts as full."""
        cells = np.stack(
            [
                cv2.resize(each, (MAP_SIDE, MAP_SIDE), interpolation=cv2.INTER_AREA)
                for each in self.maps.reshape(-1, *_WH)
            ]
        )
        return prepare_pair(*self.views), (2 * cells).clip(0, 1).reshape(2, MAPS, MAP_SIDE, MAP_SIDE), self.known
