"""Plots. They need the `plots` extra."""

from itertools import cycle
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from doorstep.core.arrays import Array


def plot_precision_recall(curves: dict[str, tuple[Array, Array]], title: str, path: Path) -> None:
    figure = Figure(figsize=(5.5, 4.2), dpi=130, layout="constrained")
    axes = figure.subplots()
    draw_precision_recall(axes, curves, title)
    if curves:
        axes.legend(loc="lower left")
    figure.savefig(path)


def draw_precision_recall(axes: Axes, curves: dict[str, tuple[Array, Array]], title: str) -> None:
    for (name, (precision, recall)), dashes in zip(curves.items(), cycle(("-", "--", ":"))):
        axes.step(
            np.r_[0, recall], np.r_[precision[:1] if len(precision) else 0, precision], dashes, where="pre", label=name
        )
    axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1.02), ylim=(0, 1.02))
    axes.set_title(title, parse_math=False)
    axes.grid(alpha=0.3)
