"""The folder that `--out` fills: pictures, clips, and one page that shows them."""

from pathlib import Path

import jinja2

from doorstep.core.errors import DoorstepError, VideoError
from doorstep.core.events import Event
from doorstep.report import media, words

_MARK = '<meta name="generator" content="Doorstep">'


class Page:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "index.html"
        folder.mkdir(parents=True, exist_ok=True)
        if self.path.exists() and _MARK.encode() not in self.path.read_bytes():
            raise DoorstepError(f"{self.path}: exists, and Doorstep didn't write it; choose another folder")

    def write(self, events: list[Event], failures: list[VideoError]) -> None:
        templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
        page = templates.get_template("page.html").render(events=events, failures=failures, words=words, media=media)
        self.path.write_text(page, encoding="utf-8", errors="replace")
