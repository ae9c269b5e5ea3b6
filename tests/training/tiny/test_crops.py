import cv2
import numpy as np
from helpers import ROOT
from rally import rally, rally_labels

from doorstep.datasets.sequences import Clip
from doorstep.tiny.boxes import centres
from doorstep.tiny.stacks import BACKGROUND
from doorstep.training.tiny.crops import Cropper
from doorstep.training.tiny.examples import read_examples
from doorstep.training.tiny.places import Places
from doorstep.training.tiny.recipe import Augmentation, read_tiny_recipe


def test_boxes_stay_on_their_objects_through_turns_zooms_and_pasting(tmp_path):
    clip = Clip("a", rally(tmp_path / "a.mp4"), rally_labels(tmp_path / "gt.txt"), range(1, 41), "train", "a", None)
    examples = read_examples(clip, read_tiny_recipe(ROOT / "recipes/tiny/ball.toml"))
    how = Augmentation(zoom=(0.6, 2), turn_deg=40, quarter_turns=True, paste=0.5, degrade=0, coarse=0)
    cropper = Cropper(Places([examples]), [np.full((99, 99), 30, np.uint8)], 64, how)
    stacks, labels, _ = cropper[cropper.order(0, 80)]
    errors = []
    for stack, (xyxy, classes) in zip(stacks, labels, strict=True):
        if classes.tolist() == [0]:
            _, _, _, brightest = cv2.minMaxLoc(cv2.GaussianBlur(stack[..., BACKGROUND].astype(np.float32), (0, 0), 3))
            errors.append(np.abs(centres(xyxy[0]) - brightest - 0.5).max())
    assert len(errors) > 30
    assert np.percentile(errors, 75) < 1
