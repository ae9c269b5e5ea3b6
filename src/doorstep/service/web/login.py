"""Logging in and out."""

import re
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse

from doorstep.service.access import SESSION_S
from doorstep.service.errors import StoreError
from doorstep.service.web.guard import COOKIE, client_of
from doorstep.service.web.lookups import TheStation
from doorstep.service.web.rates import RateLimit
from doorstep.service.web.rendering import render

router = APIRouter()

MOST_WRONG_PER_CLIENT, MOST_WRONG_IN_ALL = 5, 20
"""In a minute."""


class Attempts:
    def __init__(self) -> None:
        self._own, self._all = RateLimit(MOST_WRONG_PER_CLIENT), RateLimit(MOST_WRONG_IN_ALL)

    def wait_s(self, client: str) -> int:
        return max(self._own.wait_s(client), self._all.wait_s(""))

    def count(self, client: str, times: int) -> None:
        self._own.count(client, times)
        self._all.count("", times)


@router.get("/login")
def form(request: Request, next: str = "/") -> Response:
    return render(request, "login.html", next=next)


@router.post("/login")
async def log_in(
    request: Request, station: TheStation, password: Annotated[str, Form()] = "", next: Annotated[str, Form()] = "/"
) -> Response:
    attempts, client = request.app.state.logins, client_of(request)
    if wait_s := attempts.wait_s(client):
        refusal = render(request, "login.html", 429, next=next, problem=f"Too many tries. Wait {wait_s} seconds.")
        refusal.headers["retry-after"] = str(wait_s)
        return refusal
    attempts.count(client, 1)  # Before the check, or tries that come at once would all be let through.
    if not await run_in_threadpool(station.access.is_password, password):
        return render(request, "login.html", 401, next=next, problem="That isn't the password.")
    attempts.count(client, -1)
    response = RedirectResponse(next if re.fullmatch(r"(/[\w-]+)+", next, re.ASCII) else "/", 303)
    # A proxy on another machine may speak HTTPS to the browser, and HTTP to us.
    secure = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
    response.set_cookie(COOKIE, station.access.new_session(), SESSION_S, secure=secure, httponly=True, samesite="lax")
    return response


@router.post("/api/logout", status_code=204)
def log_out(request: Request, response: Response, station: TheStation) -> None:
    if station.access.is_session(cookie := request.cookies.get(COOKIE, "")):
        with suppress(StoreError):
            station.access.end_session(cookie)
    response.delete_cookie(COOKIE)
