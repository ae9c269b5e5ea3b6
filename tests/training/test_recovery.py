import numpy as np
import pytest
import torch
from helpers import EXAMPLE

from doorstep.core.errors import ModelError
from doorstep.delivery.clips import choose_shots, cut_clip
from doorstep.models.archive import SHIPPED, Archive
from doorstep.training.action_network import ActionNetwork
from doorstep.training.own_samples import visits_in
from doorstep.training.recovery import recover_weights


@torch.no_grad()
def test_weights_read_back_from_the_shipped_model_answer_as_it_does(model):
    network = ActionNetwork().eval()
    recover_weights(network, Archive.load(SHIPPED))
    clips = [cut_clip(footage, choose_shots(footage, "follow")) for footage in visits_in(EXAMPLE, model)]
    expected = np.concatenate([model.action(clip) for clip in clips])
    logits = torch.cat([network(torch.from_numpy(clip).permute(0, 3, 1, 2).float()) for clip in clips])
    assert np.ptp(expected) > 2
    assert np.abs(logits.numpy() - expected).max() < 0.15 * np.ptp(expected)


def test_a_base_with_other_inputs_is_refused():
    with pytest.raises(ModelError, match="another backbone or input"):
        recover_weights(ActionNetwork(differences=False), Archive.load(SHIPPED))
