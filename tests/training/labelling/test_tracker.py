import numpy as np

from doorstep.core.boxes import Box
from doorstep.training.labelling.tracker import Person, track_people

RED, BLUE = (30, 30, 200), (200, 60, 30)


def person(x, colour):
    return Person.seen(np.full((100, 200, 3), colour, np.uint8), Box.from_xywh(x, 20, 20, 60))


def lefts(sightings):
    return [[round(200 * box.x0) for box in track.boxes] for track in track_people(sightings)]


def test_people_who_cross_keep_their_tracks_by_their_looks():
    steps = [(40, 130), (70, 100), (100, 70), (130, 40)]
    sightings = [(n / 2, [person(red, RED), person(blue, BLUE)]) for n, (red, blue) in enumerate(steps)]
    assert lefts(sightings) == [[40, 70, 100, 130], [130, 100, 70, 40]]


def test_someone_who_stoops_out_of_view_is_known_again_and_a_stranger_is_not():
    before = [(0, [person(20, RED)]), (0.5, [person(30, RED)]), (1, [])]
    assert lefts([*before, (3, [person(90, RED)]), (3.5, [person(95, RED)])]) == [[20, 30, 90, 95]]
    assert lefts([*before, (3, [person(90, BLUE)]), (3.5, [person(95, BLUE)])]) == [[20, 30], [90, 95]]


def test_one_sighting_is_no_track():
    assert lefts([(0, [person(20, RED)]), (0.5, [])]) == []
