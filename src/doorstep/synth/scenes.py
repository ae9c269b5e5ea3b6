"""One labelled video, from a seed."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, repeat
from pathlib import Path
from typing import get_args

import numpy as np

from doorstep.core.arrays import Array, Image
from doorstep.core.boxes import Box
from doorstep.core.chance import Dice
from doorstep.core.pictures import Frame, resize, size_wh
from doorstep.datasets.manifest import LabelledVideo, TrueEvent
from doorstep.delivery.footage import FRAMES_PER_S
from doorstep.synth.animation import animate
from doorstep.synth.camera import View, choose_camera
from doorstep.synth.extras import add_bystanders, other_movers
from doorstep.synth.geometry import UP
from doorstep.synth.items import CARRIED, RESTING, Moving
from doorstep.synth.library import Library, Split
from doorstep.synth.real import read_frames
from doorstep.synth.renderer import Renderer
from doorstep.synth.scenery import Scenery, build_scenery, choose_light
from doorstep.synth.sensor import Sensor
from doorstep.synth.stage import Stage
from doorstep.synth.stories import STORIES, WEIGHTS
from doorstep.video.writer import VideoWriter

_VIEWS: dict[View, float] = {"doorbell": 5, "porch": 3, "yard": 2}
_COMPOSITE_SHARE: dict[Split, float] = {"train": 0.6, "validation": 1.0, "test": 0.0}
# A parcel that covers fewer pixels of the half-size codes, about 9 x 9 of the video's, can't be made out.
_LEAST_VISIBLE = 20
_TALL_M = 0.4  # Few parcels reach higher.


@dataclass(frozen=True)
class Truth:
    """What each frame shows. It is saved beside the video."""

    times: Array
    codes: Array
    """Frames x height x width, at half the video's size: the codes of items.py."""
    at_rest: Array
    """Frames x props, whether in view or not."""

    def save(self, video: Path) -> None:
        np.savez_compressed(video.with_suffix(".npz"), times=self.times, codes=self.codes, at_rest=self.at_rest)

    @classmethod
    def load(cls, video: Path) -> "Truth":
        with np.load(video.with_suffix(".npz")) as arrays:
            return cls(**arrays)

    def index(self, time_s: float) -> int:
        return int(np.abs(self.times - time_s).argmin())


def render_scene(
    renderer: Renderer,
    library: Library,
    seed: int,
    path: Path,
    rate: float = FRAMES_PER_S,
    story: str | None = None,
    door: int | None = None,
    hidden_floor: bool = False,
) -> LabelledVideo:
    """A scene whose event nobody could make out is drawn again, with the same story.

    Scenes of one `door` share their camera, their real background and the spot where parcels are left. With
    `hidden_floor`, that spot is below the picture.
    """
    entropy = (get_args(Split).index(library.split) + len(get_args(Split)) * hidden_floor, seed)
    story = story or Dice(*entropy).weighted(WEIGHTS)
    suited = stages(library, entropy, hidden_floor, door)
    return next(video for each in suited if (video := _attempt(renderer, *each, path, rate, story)))


def stages(
    library: Library, entropy: tuple[int, ...], hidden_floor: bool, door: int | None = None
) -> Iterator[tuple[Stage, Dice]]:
    """Empty stages without end, each with the dice that decide its door."""
    for attempt in count(1):
        dice = Dice(*entropy, attempt)
        home = dice if door is None else Dice(door)
        camera = choose_camera(home, home.weighted(_VIEWS))
        composite = bool(library.real.scenery) and (door is not None or dice.chance(_COMPOSITE_SHARE[library.split]))
        stage = Stage(dice, library, camera, composite, home)
        if not hidden_floor or _is_below_frame(stage, _TALL_M):
            yield stage, home


def _is_below_frame(stage: Stage, height_m: float = 0) -> bool:
    return stage.camera.project(stage.spot + height_m * UP)[1] > 1


def populate(stage: Stage, times: Array) -> list[Moving]:
    """All that moves once a story is on the stage. The props come first."""
    dice, library, camera = stage.dice, stage.library, stage.camera
    add_bystanders(stage, times[-1])
    for actor in (each for each in stage.actors if each.waits_in_view):
        actor.stays |= camera.sees(actor.position + UP)
        if camera.sees(actor.origin + UP):
            actor.start_s = -np.inf
    walks = [library.take(dice, "m2m_Walk_*") if dice.chance(0.5) else None for _ in stage.actors]
    return animate(stage.actors, stage.props, walks, times, camera.eye) + other_movers(stage, times)


def film(
    renderer: Renderer, stage: Stage, home: Dice, movers: list[Moving], times: Array, path: Path, rate: float
) -> tuple[Truth, bool]:
    """Write a video with a frame for each time. Returns what it shows, and whether it is night."""
    dice, library, camera, composite = stage.dice, stage.library, stage.camera, stage.composite
    sky, yaw = (dice.pick(library.skies) if library.skies and not composite else None, dice.uniform(0, 2 * np.pi))
    night = sky.night if sky else dice.chance(0.12)
    light = choose_light(dice, camera, sky, yaw, night and not composite)
    setting: Scenery | Iterator[Image] = _backdrops(stage, times, home) if composite else build_scenery(stage, sky, yaw)
    scale = dice.uniform(0.55, 0.9)
    out_wh = (round(camera.size_wh[0] * scale / 8) * 8, round(camera.size_wh[1] * scale / 8) * 8)
    sensor = Sensor(dice, out_wh, times, night, "weather" in stage.wants, camera.view == "doorbell")
    if "bump" in stage.wants:
        sensor.bump()
    drawn = renderer.render(camera, light, setting, movers, len(times), softness=dice.pick((3, 5, 9)))
    codes = []
    with VideoWriter(path, out_wh, rate, crf=int(dice.integers(20, 33))) as writer:
        for index, layers in enumerate(drawn):
            image, coded = sensor.capture(index, *layers)
            writer.write(Frame(index / rate, image))
            codes.append(coded)

    at_rest = np.array([each.codes >= RESTING for each in movers[: len(stage.props)]], bool).reshape(-1, len(times)).T
    return Truth(times - times[0], np.stack(codes), at_rest), night


def _attempt(renderer: Renderer, stage: Stage, home: Dice, path: Path, rate: float, story: str) -> LabelledVideo | None:
    STORIES[story](stage)
    times = recording_times(stage, rate)
    truth, night = film(renderer, stage, home, populate(stage, times), times, path, rate)
    sightings = [_sighting(stage, truth, stage.props.index(prop)) for _, _, prop in stage.events]
    if None in sightings:
        return None
    truth.save(path)
    events = tuple(TrueEvent(label, round(float(time_s - times[0]), 1)) for label, time_s, _ in stage.events)
    events = tuple({event.label: event for event in events}.values())  # Two parcels are one delivery.
    notes = {
        "story": story,
        "parcel": max(map(str, sightings), default=""),
        "setting": "composite" if stage.composite else "rendered",
        "night": "yes" if night else "no",
    }
    return LabelledVideo(path, events, stage.library.split, path.stem, stage.camera.view, notes)


def recording_times(stage: Stage, rate: float) -> Array:
    """Battery cameras start late and stop early, with the visitor in view."""
    dice = stage.dice
    end_s = max((actor.time_s for actor in stage.actors), default=dice.uniform(5, 9))
    moments = [time_s for _, time_s, _ in stage.events] or [dice.uniform(0.3, 0.7) * end_s]
    # Whoever is already holding a parcel when the video starts, or still is when it ends, made no event in it.
    spans = [span for prop in stage.props for hold in prop.holds for span in (hold.lift, hold.drop) if span]
    moments += [time_s for span in spans for time_s in span]
    first_s = dice.uniform(0, max(0, min(moments) - 1.5)) if dice.chance(0.3) else -dice.uniform(0.6, 2)
    last_s = (
        dice.uniform(min(end_s, max(moments) + 2.5), end_s) if dice.chance(0.25) else end_s + dice.uniform(0.8, 2.5)
    )
    return np.arange(first_s, max(last_s, first_s + 3), 1 / rate)


def _sighting(stage: Stage, truth: Truth, prop: int) -> str | None:
    """How an event's parcel can be seen: at rest, or only in the hands. None if neither will do."""
    resting = truth.at_rest[:, prop]
    visible = (truth.codes == RESTING + prop).sum(axis=(1, 2))
    ends = [visible[i] for i in (0, -1) if resting[i]] or [np.median(visible[resting])]
    if min(ends) >= max(_LEAST_VISIBLE, 0.5 * visible.max()):
        return "in view"
    in_hands = (truth.codes == CARRIED).sum(axis=(1, 2)) >= 6 * _LEAST_VISIBLE
    return "out of view" if _is_below_frame(stage) and in_hands.sum() * truth.times[1] >= 0.8 else None


def _backdrops(stage: Stage, times: Array, dice: Dice) -> Iterator[Image]:
    """A part of a real photo or video, for each frame."""
    real, (width, height) = stage.library.real, stage.camera.size_wh
    moving = bool(real.videos) and dice.chance(0.35)
    frames = read_frames(dice.pick(real.videos)) if moving else [real.image(dice.pick(real.scenery))]
    full_wh = size_wh(frames[0])
    zoom = min(full_wh[0] / width, full_wh[1] / height) * dice.uniform(0.6, 1)
    left, top = (dice.uniform(0, max(0, full - zoom * own)) for full, own in zip(full_wh, (width, height), strict=True))
    window, mirror = Box.from_xywh(left, top, zoom * width, zoom * height), dice.side()
    order = dice.permutation(3) if dice.chance(0.15) else np.arange(3)

    def backdrop(frame: Image) -> Image:
        return resize(np.ascontiguousarray(frame[window.slices][:, ::mirror, order]), (width, height))

    if not moving:
        return repeat(backdrop(frames[0]))
    # A video that runs out plays backwards, so that it never jumps.
    last = len(frames) - 1
    steps = (stage.dice.integers(2 * last) + np.round((times - times[0]) * FRAMES_PER_S).astype(int)) % (2 * last)
    return (backdrop(frames[last - abs(last - step)]) for step in steps)
