import numpy as np
import pytest

from doorstep.core.chance import Dice
from doorstep.core.events import DELIVERY, PICKUP
from doorstep.core.pictures import difference
from doorstep.datasets.photos import read_boxed, write_outlined
from doorstep.delivery.pairs import OBJECT
from doorstep.synth.real import RealPictures
from doorstep.training.hands_data import GlimpseBatches, write_snapshots
from doorstep.training.outlines import outline_photos
from doorstep.training.pasting import Paster
from doorstep.training.puppets import write_puppet


@pytest.fixture(scope="module")
def outlines(data, tmp_path_factory):
    """The real teachers on a few photos that between them hold every kind of thing."""
    wanted = [
        "stills/roboflow_packages/images/0001.jpg",
        "stills/pennfudan/images/0008.jpg",
        "stills/coco128_person/images/0010.jpg",
        "stills/coco128_person/images/0002.jpg",
    ]
    path = tmp_path_factory.mktemp("outlines") / "outlines.json"
    write_outlined(path, list(outline_photos(data, [photo for photo in read_boxed(data) if photo.file in wanted])))
    return path


def test_the_teachers_outline_things_that_the_labels_lack(data, outlines):
    cutouts = RealPictures(data, outlines, held_out=False).cutouts
    assert all(cutouts.values())
    assert all(0.15 < each.bgra[..., 3].mean() / 255 < 0.98 for each in cutouts["person"])


def test_a_pasted_object_is_labelled_where_the_views_differ(data, outlines):
    real, contrasts = RealPictures(data, outlines, held_out=False), []
    real.videos = real.videos[:1]
    for seed in range(150):
        pair = Paster(Dice(seed), real).pair()
        labelled = ((pair.maps[:, OBJECT] > 0.9) & pair.known[:, OBJECT, None, None]).any(axis=0)
        if labelled.sum() > 50:
            contrasts.append(difference(*pair.views)[labelled].mean())
    assert len(contrasts) > 30
    assert min(contrasts) > 3


def test_a_puppet_carries_its_parcel_in_for_a_delivery_and_out_for_a_pickup(data, outlines, tmp_path):
    samples = [np.load(write_puppet(seed, tmp_path, data, outlines)) for seed in range(20)]
    for label, empty_handed in ((DELIVERY, -1), (PICKUP, 0)):
        carried = np.array([each["masks"][0, ..., 1].sum(axis=(1, 2)) for each in samples if each["labels"] == label])
        assert not carried[:, empty_handed].any()
        assert carried[:, -1 - empty_handed].all()


def test_a_glimpse_that_shows_a_load_is_of_someone_who_holds_one(data, outlines, tmp_path):
    real = RealPictures(data, outlines, held_out=False)
    real.videos = real.videos[:1]
    snapshots = write_snapshots(range(6), tmp_path, data, outlines)
    views, maps, holds, known = GlimpseBatches([snapshots], real, 120, 0)[0]
    shown = (maps[:, 1].max(axis=(1, 2)) > 0.9) & known[:, 1]
    assert views.shape == (120, 128, 128, 4)
    assert 15 < shown.sum() < 90
    assert (holds[shown] == 1).all()
    assert (holds[~shown] == 0).sum() > 20
