import numpy as np
import onnx
import torch

from doorstep.models.archive import SHIPPED, Archive
from doorstep.models.runtime import Network
from doorstep.training.action_network import ActionNetwork
from doorstep.training.chunking import in_chunks
from doorstep.training.graphs import DeployedAction, to_graph


def test_in_chunks_the_action_network_gives_the_very_same_logits():
    torch.manual_seed(0)
    clips = np.random.default_rng(0).integers(256, size=(2, 16, 32, 32, 5), dtype=np.uint8)
    network = ActionNetwork()
    network.classifier[1].weight.data.normal_()
    del network.trunk[3:-1]  # The later stages take long to export, and are not rewritten.
    network.trunk[-1] = torch.nn.Conv2d(24, 1280, 1)
    for module in network.modules():
        module.momentum = 1
    network(torch.from_numpy(clips[0]).permute(0, 3, 1, 2).float())
    graph = to_graph(DeployedAction(network).eval(), clips, int8=True)
    whole, chunked = ([Network(each)(clip) for clip in clips] for each in (graph, in_chunks(graph)))
    assert np.array_equal(whole, chunked)
    assert not np.array_equal(*whole)


def test_the_shipped_action_network_works_in_chunks():
    assert onnx.load_from_string(Archive.load(SHIPPED).graphs["action"]).graph.node[0].op_type == "Split"
