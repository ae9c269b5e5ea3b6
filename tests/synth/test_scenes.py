import cv2
import numpy as np
import pytest

from doorstep.core.chance import Dice
from doorstep.datasets.manifest import read_manifest
from doorstep.synth.camera import choose_camera
from doorstep.synth.items import RESTING
from doorstep.synth.library import Library
from doorstep.synth.moments import render_moments
from doorstep.synth.renderer import Renderer
from doorstep.synth.scenes import Truth, render_scene
from doorstep.synth.stories import STORIES
from doorstep.video.reader import VideoReader

EVENTS = {
    **{story: ["delivery"] for story in ("delivery", "tossed", "two_parcels", "delivers_and_stands")},
    **{story: ["delivery"] for story in ("delivers_and_stands_a_minute", "second_parcel", "two_visitors")},
    "pickup": ["pickup"],
    "delivery_then_pickup": ["delivery", "pickup"],
}


@pytest.fixture(scope="module")
def renderer():
    return Renderer()


@pytest.mark.parametrize("story", STORIES)
def test_without_assets_each_story_has_its_label_and_its_parcels_agree(renderer, tmp_path, story):
    row = render_scene(renderer, Library(tmp_path, "train"), 1, tmp_path / "a.mp4", story=story)
    assert [event.label for event in row.events] == EVENTS.get(story, [])
    truth = Truth.load(row.video)
    gained = int(truth.at_rest[-1].sum()) - int(truth.at_rest[0].sum())
    assert np.sign(gained) == sum(1 if event.label == "delivery" else -1 for event in row.events)
    if row.notes["parcel"] == "in view":
        assert (truth.codes == RESTING).any()


def test_things_come_and_go_between_moments_and_show_only_where_they_rest(renderer, tmp_path):
    changes = 0
    for seed in range(4):
        plates = render_moments(renderer, Library(tmp_path, "train"), seed)
        shown = np.array([np.isin(RESTING + np.arange(len(each.at_rest)), each.codes) for each in plates])
        at_rest = np.array([each.at_rest for each in plates])
        assert (at_rest[shown] > 0).all()
        changes += (shown.any(axis=0) & (at_rest == 0).any(axis=0)).sum()
    assert changes > 4


def test_a_seed_gives_the_same_composite_again(renderer, data, tmp_path):
    library = Library(data, "validation")
    first, second = (render_scene(renderer, library, 2, tmp_path / f"{name}.mp4") for name in "ab")
    assert first.notes["setting"] == "composite"
    assert first.events == second.events
    assert np.array_equal(Truth.load(first.video).codes, Truth.load(second.video).codes)


def test_the_scenes_of_one_door_share_their_place(renderer, data, tmp_path):
    def place(seed, door):
        row = render_scene(renderer, library, seed, tmp_path / "a.mp4", rate=1, story="animal", door=door)
        with VideoReader(row.video) as reader:
            return cv2.resize(next(reader.frames(1, 10_000)).image, (32, 18), interpolation=cv2.INTER_AREA).ravel()

    library = Library(data, "validation")
    likeness = np.corrcoef([place(1, door=0), place(2, door=0), place(1, door=1)])[0]
    assert likeness[1] > 0.7 > likeness[2]


def test_splits_share_no_body_or_background_and_none_has_check_footage(data):
    train, validation, test = (Library(data, split) for split in ("train", "validation", "test"))

    def drawn(library, choose):
        return {choose(library, Dice(seed)) for seed in range(150)}

    assert not drawn(train, Library.body) & (drawn(test, Library.body) | drawn(validation, Library.body))
    assert not drawn(train, Library.surface) & drawn(test, Library.surface)
    assert not {sky.path for sky in train.skies} & {sky.path for sky in test.skies}
    assert not {photo.file for photo in train.real.photos} & {photo.file for photo in validation.real.photos}
    seen, unseen = ({video.camera for video in each.real.videos} for each in (train, validation))
    assert seen and unseen and not seen & unseen
    assert not (seen | unseen) & {row.camera for row in read_manifest(data / "doors/manifest.csv", "check")}


@pytest.mark.parametrize("seed", range(10))
def test_a_point_on_the_ground_projects_back_to_its_pixel(seed):
    camera = choose_camera(Dice(seed), "porch")
    assert camera.project(camera.ground(0.3, 0.8)) == pytest.approx((0.3, 0.8))


@pytest.mark.parametrize("seed", range(3))
def test_with_the_floor_hidden_a_parcel_is_seen_only_in_the_hands(renderer, tmp_path, seed):
    library = Library(tmp_path, "train")
    row = render_scene(renderer, library, seed, tmp_path / "a.mp4", story="delivery", hidden_floor=True)
    assert (row.view, row.notes["parcel"]) == ("doorbell", "out of view")
