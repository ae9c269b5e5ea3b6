"""What comes between the scene and the file: changing light, weather, the lens, infrared, noise and a clock."""

import cv2
import numpy as np

from doorstep.core.arrays import Array, Image
from doorstep.core.chance import Dice
from doorstep.core.pictures import size_wh
from doorstep.synth.geometry import ramp
from doorstep.synth.paint import clouds

_GREY = np.tile([0.114, 0.587, 0.299], (3, 1))
_UNIT_GAIN = 64  # Gain maps are uint8, in which this stands for 1.


class Sensor:
    def __init__(
        self, dice: Dice, out_wh: tuple[int, int], times: Array, night: bool, stormy: bool, fisheye: bool
    ) -> None:
        self._dice, self._out_wh, self._times = dice, out_wh, times
        odds = 4 if stormy else 1
        self._falling = dice.pick(("rain", "snow", "insects")) if dice.chance(0.07 * odds) else None
        self._infrared = np.full(len(times), night and dice.chance(0.7))
        if dice.chance(0.02 * odds):
            self._infrared ^= times > dice.uniform(times[0], times[-1])
        self._colours = np.diag(1 + dice.normal(0, 0.04, 3)) @ (_GREY + dice.uniform(0.55, 1.25) * (np.eye(3) - _GREY))
        haze = dice.pick((0, 0, 0, 0.08, 0.25)) * dice.random()
        self._tones = (255 * (haze + (1 - haze) * np.linspace(0, 1, 256) ** dice.scale(0.75, 1.4))).astype(np.uint8)
        self._target, self._reflex = (
            dice.uniform(45, 100) if night else dice.uniform(85, 145),
            dice.pick((0, 0.1, 0.4)),
        )
        self._exposure: float | None = None
        self._waking = dice.scale(0.25, 2) if self._reflex and dice.chance(0.15) else 1.0  # as battery cameras do
        self._blinker = dice.integers(10, np.array(out_wh) - 10).tolist() if dice.chance(0.04) else None
        self._blur, self._sharpen = dice.uniform(0.3, 1.0), dice.pick((0, 0, 0.6, 1.2))
        spread = dice.uniform(2, 7) if night else dice.uniform(0.5, 3)
        self._noise = (spread * dice.standard_normal((out_wh[1] + 16, out_wh[0] + 16, 3), np.float32)).astype(np.int8)
        self._clock = (
            (int(dice.uniform(0.02, 0.5) * out_wh[0]), dice.pick((14, out_wh[1] - 6))) if dice.chance(0.3) else None
        )
        drift = np.outer(np.linspace(0, 1, len(times)), dice.normal(0, 1.5, 2)) + dice.normal(0, 0.25, (len(times), 2))
        self._drift = drift * dice.chance(0.15)
        self._plan_light(dice.chance(0.25 * odds), fisheye)

    def bump(self) -> None:
        """The camera is knocked, shakes for a moment, and stays askew."""
        dice, times = self._dice, self._times
        since_s = (times - dice.uniform(times[0], times[-1] - 2))[:, None]
        shaking = 0.03 * np.exp(-2 * np.abs(since_s)) * dice.standard_normal((len(times), 2))
        self._drift = self._drift + (since_s > 0) * (dice.normal(0, 0.03, 2) + shaking) * self._out_wh[0]

    def _plan_light(self, changes: bool, fisheye: bool) -> None:
        """Two maps of gain, and how far from the first to the second each frame is."""
        dice, times = self._dice, self._times
        x, y = np.meshgrid(*(np.linspace(-1, 1, side, dtype=np.float32) for side in self._out_wh))
        first = 1 - dice.uniform(0, 0.2) * (x * x + y * y)
        if fisheye and dice.chance(0.25):
            first *= np.clip((dice.uniform(1, 1.2) - np.hypot(x, y * 0.6)) * 12, 0, 1)
        start_s = dice.uniform(times[0], times[-1])
        cause = dice.pick(("cloud", "shadow", "lamp", "headlights"))
        if cause in ("cloud", "shadow"):
            edge = np.tanh(clouds(dice, self._out_wh, dice.pick((3, 5, 9))) * (1 if cause == "cloud" else 6))
            second, self._progress = (0.85 + 0.25 * edge, ramp(times, start_s - 2, start_s + dice.uniform(0, 5)))
        else:
            glow = np.exp(-((x - dice.uniform(-1, 1)) ** 2 + (y - dice.uniform(-1, 1)) ** 2) / dice.scale(0.05, 1.5))
            second, self._progress = 1 + dice.uniform(0.3, 1.4) * glow, ramp(times, start_s, start_s + 0.2)
            if cause == "headlights":
                self._progress = ramp(times, start_s - 1, start_s) - ramp(times, start_s + 0.5, start_s + 2)
        self._progress = (self._progress if dice.chance(0.5) else 1 - self._progress) * changes
        self._gains = [
            cv2.cvtColor(cv2.convertScaleAbs(each, alpha=_UNIT_GAIN), cv2.COLOR_GRAY2BGR)
            for each in (first, first * second)
        ]

    def capture(self, index: int, picture: Image, codes: Array) -> tuple[Image, Array]:
        """The frame as the camera records it, and its codes at half that size."""
        scale = np.array(self._out_wh) / size_wh(picture)
        warp = np.column_stack((np.diag(scale), self._drift[index] + (scale - 1) / 2))
        image: Image = cv2.GaussianBlur(picture, (3, 3), self._blur / scale[0])
        image = cv2.warpAffine(image, warp, self._out_wh, borderMode=cv2.BORDER_REPLICATE)
        codes = cv2.warpAffine(codes, warp / 2, (self._out_wh[0] // 2, self._out_wh[1] // 2), flags=cv2.INTER_NEAREST)

        progress = self._progress[index]
        gain = (
            cv2.addWeighted(self._gains[0], 1 - progress, self._gains[1], progress, 0) if progress else self._gains[0]
        )
        wanted = float(np.clip(self._target / (np.mean(image[::8, ::8] * (gain[::8, ::8] / _UNIT_GAIN)) + 1), 0.7, 2.5))
        self._exposure = (
            wanted * self._waking
            if self._exposure is None
            else self._exposure + self._reflex * (wanted - self._exposure)
        )
        image = cv2.multiply(image, gain, scale=self._exposure / _UNIT_GAIN)
        self._draw_weather(image)
        x, y = self._dice.integers(16, size=2)
        image = cv2.add(image, self._noise[y : y + self._out_wh[1], x : x + self._out_wh[0]], dtype=cv2.CV_8U)
        image = cv2.LUT(cv2.transform(image, _GREY if self._infrared[index] else self._colours), self._tones)
        if self._sharpen:
            image = cv2.addWeighted(image, 1 + self._sharpen, cv2.blur(image, (3, 3)), -self._sharpen, 0)
        if self._clock:
            minutes, seconds = divmod(int(self._times[index]) + 1790, 60)
            cv2.putText(
                image, f"CAM 1  14:{minutes:02}:{seconds:02}", self._clock, cv2.FONT_HERSHEY_SIMPLEX, 0.45, (255,) * 3
            )
        if self._blinker and int(self._times[index] * 1.4) % 2:
            cv2.circle(image, self._blinker, 6, (40, 40, 230), -1, cv2.LINE_AA)
        return image, codes

    def _draw_weather(self, image: Image) -> None:
        if self._falling:
            count, travel, width = {"rain": (40, (2, 14), 1), "snow": (40, (1, 2), 2), "insects": (1, (18, 9), 5)}[
                self._falling
            ]
            clear = image.copy()
            for x, y in self._dice.integers(self._out_wh, size=(self._dice.poisson(count), 2)).tolist():
                cv2.line(image, (x, y), (x + travel[0], y + travel[1]), (235,) * 3, width, cv2.LINE_AA)
            cv2.addWeighted(image, 0.45, clear, 0.55, 0, dst=image)
