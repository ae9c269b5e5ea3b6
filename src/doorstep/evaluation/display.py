"""Scores as tables for the terminal."""

from collections.abc import Iterator
from typing import Any

from rich import box
from rich.table import Column, Table
from rich.text import Text

_EVENT_COLUMNS = {
    "hits": "Hits",
    "false_alerts": "False",
    "misses": "Missed",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
}
_VIDEO_COLUMNS = {"count": "Count", "f1": "F1", "map": "mAP", "fpr": "FPR", "accuracy": "Accuracy"}
_MOST_MISTAKES = 20


def score_tables(scores: dict[str, Any]) -> Iterator[Table | Text]:
    yield _table("Events", scores["events"], _EVENT_COLUMNS)
    yield _table("Videos: is there a delivery?", scores["videos"], _VIDEO_COLUMNS)
    visits = {name: _cell(value) for name, value in scores["visits"].items()}
    yield Text(
        f"Visits: {visits['count']}, without an event: {visits['without_event']}, unsure: {visits['unsure']}\n"
        f"False alerts per 100 other visits: {visits['false_alerts_per_100_other_visits']}\n"
        f"Expected calibration error: {visits['calibration_error']}\n"
        f"Median error of an event's time, in seconds: {_cell(scores['events']['all']['median_time_error_s'])}"
    )
    for each in scores["mistakes"][:_MOST_MISTAKES]:
        yield Text(f"{each['kind'].capitalize()}: {each['label']} at {each['time_s']:.1f} s in {each['video']}")
    if len(scores["mistakes"]) > _MOST_MISTAKES:
        yield Text(f"{len(scores['mistakes'])} mistakes in all; --json lists them")


def _table(title: str, rows: dict[str, dict[str, Any]], columns: dict[str, str]) -> Table:
    table = Table(title, *(Column(each, justify="right") for each in columns.values()), box=box.SIMPLE_HEAD)
    for name, row in rows.items():
        table.add_row(name, *(_cell(row[key]) for key in columns))
    return table


def _cell(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)
