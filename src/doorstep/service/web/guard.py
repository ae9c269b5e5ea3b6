"""Every request passes here first, so a new route is closed unless it is listed as open."""

from urllib.parse import quote

from fastapi import Request, Response
from fastapi.responses import JSONResponse, RedirectResponse
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from doorstep.service.access import Access, same
from doorstep.service.web.rates import RateLimit

COOKIE = "doorstep_session"
MOST_REQUESTS_PER_MINUTE = 6000

# The login page needs its looks, and a shared link carries its own proof.
_OPEN = ("/healthz", "/login", "/static/style.css", "/static/icon.svg")
_OPEN_BELOW = "/shared/"
_HEADERS = {
    "content-security-policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-store",
}


def is_for_programs(path: str) -> bool:
    return path.startswith(("/api/", "/metrics"))


def client_of(request: Request) -> str:
    return request.client.host if request.client else ""


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access
        self._requests = RateLimit(MOST_REQUESTS_PER_MINUTE)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await (self._refusal(Request(scope)) or self._app)(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> Response | None:
        path, client = request.scope["path"], client_of(request)
        if wait_s := self._requests.wait_s(client):
            return JSONResponse({"detail": "too many requests"}, 429, {"retry-after": str(wait_s)})
        self._requests.count(client)
        changes = request.method not in ("GET", "HEAD")
        if changes and request.headers.get("sec-fetch-site") in ("cross-site", "same-site"):
            return JSONResponse({"detail": "requests from other sites are refused"}, 403)
        if path in _OPEN or path.startswith(_OPEN_BELOW):
            return None
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and same(token.strip(), self._access.token):
            return None
        cookie = request.cookies.get(COOKIE, "")
        if self._access.is_session(cookie):
            request.state.csrf = self._access.csrf_token(cookie)
            if changes and not same(request.headers.get("x-csrf-token", ""), request.state.csrf):
                return JSONResponse({"detail": "the CSRF token is missing or wrong; reload the page"}, 403)
            return None
        if changes or is_for_programs(path):
            return JSONResponse({"detail": "log in, or send the API token"}, 401, {"www-authenticate": "Bearer"})
        return RedirectResponse("/login" if path == "/" else f"/login?next={quote(path)}", 303)
