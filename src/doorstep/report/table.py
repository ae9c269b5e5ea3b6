"""Events as a table for the terminal."""

from itertools import groupby

from rich import box
from rich.table import Column, Table
from rich.text import Text

from doorstep.core.events import Event
from doorstep.report.words import clock, percent, printable

_STYLES = {"delivery": "bold green", "pickup": "bold red", "unsure": "yellow", "other": "dim"}


def event_table(events: list[Event]) -> Table:
    numbers = (Column(title, justify="right", no_wrap=True) for title in ("At", "Visit", "Probability"))
    table = Table(Column("Video", overflow="fold"), Column("Verdict", no_wrap=True), *numbers, box=box.SIMPLE_HEAD)
    for source, own in groupby(events, lambda event: event.source):
        for index, event in enumerate(own):
            table.add_row(
                Text("" if index else printable(source)),
                Text(event.label, _STYLES[event.label]),
                "" if event.label == "other" else clock(event.time_s),
                f"{clock(event.start_s)}-{clock(event.end_s)}",
                "" if event.label == "unsure" else percent(event.probability),
            )
    return table
