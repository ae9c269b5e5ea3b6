"""Tiny-object scores as a table, and as plots."""

from collections.abc import Mapping
from pathlib import Path

from rich import box
from rich.table import Column, Table
from rich.text import Text

from doorstep.evaluation.spotting import Outcomes

_COLUMNS = {
    "objects": "Objects",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "f1_small": "F1, small",
    "average_precision": "AP",
}


def scene_table(title: str, scenes: Mapping[str, Mapping[str, float | None]]) -> Table:
    numbers = (Column(each, justify="right") for each in _COLUMNS.values())
    table = Table(Column(Text(title), overflow="fold"), *numbers, box=box.SIMPLE_HEAD)
    for scene, figures in scenes.items():
        values = (figures[key] for key in _COLUMNS)
        table.add_row(
            Text(scene), *("-" if v is None else f"{v:.3f}" if isinstance(v, float) else str(v) for v in values)
        )
    return table


def plot_curves(outcomes: Mapping[str, Outcomes], path: Path) -> None:
    """A detector has no count of true negatives, so its ROC has false alarms a frame for their rate."""
    from matplotlib.figure import Figure  # only in the `plots` extra

    figure = Figure(figsize=(9, 4), dpi=110, layout="constrained")
    left, right = figure.subplots(1, 2)
    for name, each in outcomes.items():
        precision, recall, false_alarms = each.curves()
        left.plot(recall, precision, label=name.replace("$", r"\$"))
        right.plot(false_alarms, recall)
    left.set(title="Precision and recall", xlabel="Recall", ylabel="Precision", xlim=(0, 1.02), ylim=(0, 1.02))
    right.set(title="ROC", xlabel="False alarms a frame", ylabel="Recall", xscale="log", ylim=(0, 1.02))
    for axes in (left, right):
        axes.grid(alpha=0.3)
    left.legend(loc="lower left")
    figure.savefig(path)
