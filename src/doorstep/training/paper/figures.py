"""The paper's figures. Those that show footage show only rendered scenes."""

from pathlib import Path

import numpy as np
import torch
from matplotlib.figure import Figure

from doorstep.core.arrays import Array
from doorstep.core.metrics import precision_recall
from doorstep.delivery.clips import CLIP_FRAMES
from doorstep.delivery.footage import FRAME_PIXELS, FRAMES_PER_S
from doorstep.evaluation.comparison import Decisions
from doorstep.evaluation.plots import draw_precision_recall
from doorstep.training.action_network import EXCITED_LAYERS, ActionNetwork
from doorstep.training.excitation import excite
from doorstep.training.mobilenet import normalise
from doorstep.training.paper.hearing import Heard
from doorstep.video.reader import VideoReader

_SHOWN_FRAMES = [1, 4, 7, 10, 13]
_GALLERY = (2, 4)


def plot_curves(sets: dict[str, tuple[Array, dict[str, Decisions]]], titles: dict[str, str], path: Path) -> None:
    """Figures 5 and 9: a panel for each set of videos, from which of them are deliveries and each row's scores."""
    figure = Figure(figsize=(5.2 * len(sets), 5), dpi=110, layout="constrained")
    for axes, (name, (true, rows)) in zip(figure.subplots(1, len(sets), squeeze=False)[0], sets.items(), strict=True):
        curves = {title: precision_recall(rows[row].scores, true, int(true.sum())) for row, title in titles.items()}
        draw_precision_recall(axes, curves, name)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=min(3, 1 + len(sets)))
    figure.savefig(path)


@torch.no_grad()
def plot_excitation(network: ActionNetwork, clip: Array, masks: Array, path: Path) -> None:
    """Figure 7: the mean of the first two layers' channels, alone and at full excitation."""
    people = torch.from_numpy(masks[:CLIP_FRAMES, None, :, :, 0]) / 255
    plain = excited = normalise(
        torch.from_numpy(clip[:CLIP_FRAMES, ..., : network.channels]).permute(0, 3, 1, 2).float()
    )
    figure = Figure(figsize=(7, 7), dpi=100, layout="constrained")
    grid = figure.subplots(1 + 2 * EXCITED_LAYERS, len(_SHOWN_FRAMES), subplot_kw={"xticks": [], "yticks": []})
    rows: dict[str, tuple[Array, Array]] = {"Clip": (clip[..., 2::-1], np.array([0, 255]))}
    for number, layer in enumerate(network.trunk[:EXCITED_LAYERS], start=1):
        plain, excited = layer(plain), excite(layer(excited), people)
        maps = np.array([each.mean(dim=1).numpy() for each in (plain, excited)])
        limits = np.percentile(maps, (1, 99))
        rows |= {f"Layer {number}": (maps[0], limits), f"Layer {number}, excited": (maps[1], limits)}
    for line, (name, (pictures, (low, high))) in zip(grid, rows.items(), strict=True):
        line[0].set_ylabel(name)
        for axes, picture in zip(line, pictures[_SHOWN_FRAMES], strict=True):
            axes.imshow(picture, vmin=low, vmax=high, cmap="magma")
    figure.savefig(path)


def plot_unsure(videos: list[Heard], path: Path) -> None:
    """Figure 10: the first videos of which the shipped model is unsure, with their stories."""
    figure = Figure(figsize=(10, 4.4), dpi=100, layout="constrained")
    grid = figure.subplots(*_GALLERY).ravel()
    for axes in grid:
        axes.set_axis_off()
    for axes, video in zip(grid, (each for each in videos if each.unsure), strict=False):
        time_s, uncertainty = max(video.unsure, key=lambda each: each[1])
        with VideoReader(video.row.video) as reader:
            frame = min(reader.frames(FRAMES_PER_S, FRAME_PIXELS), key=lambda each: abs(each.time_s - time_s))
        axes.imshow(frame.image[..., ::-1])
        axes.set_title(f"{video.row.notes['story'].replace('_', ' ')}, u = {uncertainty:.2f}", fontsize=10)
    figure.savefig(path)
