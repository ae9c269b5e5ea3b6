import cv2
import numpy as np
import pytest
import torch

from doorstep.core.boxes import Box
from doorstep.synth import items
from doorstep.synth.real import RealPictures
from doorstep.tiny.anchors import encode
from doorstep.training.baselines.data import BAG, BoxBatches, VisitorBatches
from doorstep.training.baselines.efficientnet import EfficientNet
from doorstep.training.baselines.ssd import Ssd
from doorstep.training.baselines.systems import anchors, best_box, frame_score
from doorstep.training.samples import PLATES, save_sample


@pytest.fixture
def sample(tmp_path):
    """A delivery whose stills all show a white parcel, and a grey person."""
    codes = np.zeros((60, 100), np.uint8)
    codes[35:45, 30:42], codes[10:50, 55:67] = items.RESTING, items.PERSON
    image = cv2.resize(np.choose(codes, [0, 60, 0, 0, 255]).astype(np.uint8), None, fx=2, fy=2)[..., None].repeat(3, 2)
    stills = {"plate": cv2.imencode(".png", image)[1], "codes": cv2.imencode(".png", codes)[1]}
    arrays = {f"{name}{n}": each for name, each in stills.items() for n in range(PLATES + 1)}
    save_sample(tmp_path / "a.npz", arrays | {"glimpses": np.array(1), "labels": np.array([1])})
    return tmp_path / "a.npz"


def test_boxes_stay_on_their_things_through_every_augmentation(sample, tmp_path):
    pictures, labels = BoxBatches("parcel", [sample], RealPictures(tmp_path, None, False), 20, 0)[0]
    for picture, ((box,), _) in zip(pictures, labels, strict=True):
        bright = Box.from_xywh(*cv2.boundingRect((picture[..., 1] > picture[..., 1].max() / 2).view(np.uint8)))
        assert box == pytest.approx(bright, abs=3)


def test_the_classifier_sees_bags_of_the_person(sample):
    crops, delivers = VisitorBatches([sample], 2, 0)[0]
    assert (len(crops), delivers.tolist()) == (2 * BAG, [1, 1])
    assert (crops[:, 112, 112] > 20).all()


@torch.no_grad()
def test_the_ssd_answers_for_every_anchor():
    assert Ssd().eval()(torch.zeros(1, 320, 320, 3)).shape == (1, len(anchors()), 5)


def test_efficientnet_is_b0():
    """With ImageNet's 1,000 classes it has 5,288,548 parameters."""
    assert sum(each.numel() for each in EfficientNet().trunk.parameters()) == 5_288_548 - 1281 * 1000


@pytest.mark.parametrize(("logit", "score"), [(3, 0.75), (-3, 0)])
def test_the_classifier_judges_the_likeliest_person_if_there_is_one(logit, score):
    def detector(pictures):
        predictions = np.full((1, len(anchors()), 5), -9.0)
        predictions[0, 700] = *encode(np.array([50.0, 100, 80, 200]), anchors()[700]), logit
        return predictions

    image = np.zeros((360, 640, 3), np.uint8)
    assert best_box(detector, image)[1] == pytest.approx((100, 60, 160, 260))
    assert frame_score(image, detector, lambda crops: np.log([[3]])) == pytest.approx(score)
