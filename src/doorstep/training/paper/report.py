"""The tables, as Markdown and as JSON, with the curves that belong to them."""

import json
import math
from collections.abc import Iterable
from pathlib import Path

from doorstep.evaluation.comparison import FIGURES, Bootstrap, Estimate, estimate
from doorstep.training.paper import rows
from doorstep.training.paper.costs import Cost
from doorstep.training.paper.decisions import decide, holds_delivery
from doorstep.training.paper.figures import plot_curves
from doorstep.training.paper.hearing import Heard

_INTRODUCTION = """\
# The delivery paper on our data

{budget}

The task is the paper's: does a video hold a delivery? Each row's threshold gives it the best F1 on {validation}
validation scenes. Brackets hold 95% intervals, bootstrapped over cameras; they leave out the luck of training. The
shipped model had its own, larger budget."""
_PICTURES = {
    "Backbones (Figure 5)": "backbones.png",
    "From the package detector to the shipped model (Figure 9)": "ablation.png",
    "Excitation (Figure 7)": "excitation.png",
    "Unsure cases of the shipped model (Figure 10)": "unsure.png",
}


def write_report(
    folder: Path, budget: str, validation: list[Heard], sets: dict[str, list[Heard]], costs: list[Cost]
) -> Path:
    parts = [_INTRODUCTION.format(budget=budget, validation=len(validation))]
    decided = {name: (holds_delivery(videos), decide(videos, validation)) for name, videos in sets.items()}
    results = {}
    for name, (true, decisions) in decided.items():
        cameras = [each.row.camera or str(each.row.video) for each in sets[name]]
        bootstrap = Bootstrap(true, cameras)
        drawn = {row: bootstrap.figures(each) for row, each in decisions.items()}
        figures = {row: {key: estimate(values) for key, values in drawn[row].items()} for row in rows.TITLES}
        gains = {title: estimate(drawn[a]["f1"] - drawn[b]["f1"]) for title, (a, b) in rows.GAINS.items()}
        results[name] = {"figures": figures, "f1_gains": gains}
        lines = {
            row: [title, str(decisions[row].kept.sum()), *(_cell(figures[row][key]) for key in FIGURES)]
            for row, title in rows.TITLES.items()
        }
        columns = ["Videos", "F1", "mAP", "FPR", "Accuracy"]
        parts += [
            f"## {name}\n\n{len(true)} videos from {len(set(cameras))} cameras, {true.sum()} with a delivery.",
            _table(["Backbone, from scratch", *columns], (lines.pop(row) for row in rows.BACKBONES)),
            _table(["System", *columns], lines.values()),
            _table(
                ["Gain in F1", "Size", "Here it"], ([key, _cell(gain), _shows(gain)] for key, gain in gains.items())
            ),
        ]
    header = ["Network", "Input", "Parameters", "Multiply-adds", "Precision", "File", "CPU time"]
    parts += ["## Cost of one pass (Table 3)", _table(header, map(_cost_cells, costs))]
    parts += [f"## {title}\n\n![{title}]({file})" for title, file in _PICTURES.items()]

    plot_curves(decided, rows.BACKBONES, folder / "backbones.png")
    plot_curves(decided, rows.ABLATION | rows.SHIPPED, folder / "ablation.png")
    heard = {"validation": validation} | sets
    scores = {name: {each.row.video.name: each.calls for each in videos} for name, videos in heard.items()}
    record = {"budget": budget, "sets": results, "costs": [each._asdict() for each in costs], "calls": scores}
    # JSON has no NaN.
    (folder / "results.json").write_text(json.dumps(json.loads(json.dumps(record), parse_constant=lambda _: None)))
    (path := folder / "report.md").write_text("\n\n".join(parts) + "\n", encoding="utf-8")
    return path


def _shows(gain: Estimate) -> str:
    return "shows" if gain.low > 0 else "is a loss" if gain.high < 0 else "doesn't show"


def _cell(figure: Estimate) -> str:
    return "-" if math.isnan(figure.value) else f"{figure.value:.2f} [{figure.low:.2f}, {figure.high:.2f}]"


def _cost_cells(cost: Cost) -> list[str]:
    sizes = f"{cost.parameters:,}", f"{cost.multiply_adds / 1e6:,.0f} M", cost.precision
    return [cost.network, cost.input, *sizes, f"{cost.file_bytes / 1e6:.1f} MB", f"{cost.cpu_ms:.1f} ms"]


def _table(header: list[str], lines: Iterable[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, ["---"] * len(header), *lines))
