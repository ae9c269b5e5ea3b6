"""Filling the templates. Jinja escapes every value."""

from pathlib import Path

from fastapi import Request, Response
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader

from doorstep.report.words import percent

_LABELS = {"delivery": "Delivery", "pickup": "Pickup", "unsure": "Unsure", "other": "Visit"}

_templates = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= {"percent": percent, "label": _LABELS.__getitem__, "sentence": lambda s: s[:1].upper() + s[1:]}


def render(request: Request, template: str, status_code: int = 200, **values: object) -> Response:
    csrf = getattr(request.state, "csrf", None)
    return HTMLResponse(_templates.get_template(template).render(csrf=csrf, **values), status_code)
