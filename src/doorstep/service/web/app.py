"""The web application, put together."""

from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.staticfiles import StaticFiles

from doorstep.core.errors import DoorstepError, describe
from doorstep.service.errors import StoreError
from doorstep.service.station import Station
from doorstep.service.web import api, login, media, metrics, pages
from doorstep.service.web.guard import Guard, is_for_programs
from doorstep.service.web.rendering import render

MOST_BODY_BYTES = 128 * 1024


def make_app(station: Station) -> FastAPI:
    app = FastAPI(
        title="Doorstep",
        version="1",
        openapi_url="/api/openapi.json",
        docs_url=None,  # These two load scripts from outside.
        redoc_url=None,
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
    )
    app.state.station, app.state.logins = station, login.Attempts()
    for module in (api, media, metrics):
        app.include_router(module.router)
    for module in (login, pages):
        app.include_router(module.router, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))
    for kind in (HTTPException, RequestValidationError, DoorstepError):
        app.add_exception_handler(kind, _refuse)
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MOST_BODY_BYTES)
    app.add_middleware(Guard, access=station.access)
    return app


def _refuse(request: Request, error: Exception) -> Response:
    """Each error is one sentence, in JSON or on a page."""
    if isinstance(error, HTTPException):
        status, detail, headers = error.status_code, error.detail, error.headers
    else:
        status, detail, headers = 507 if isinstance(error, StoreError) else 422, describe(error)[:500], None
    if is_for_programs(request.url.path):
        return JSONResponse({"detail": detail}, status, headers)
    return render(request, "error.html", status, detail=detail)
