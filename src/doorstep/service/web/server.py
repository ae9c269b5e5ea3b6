"""Uvicorn, on a thread of its own."""

import asyncio
import logging
import socket
import threading
from contextlib import AbstractContextManager
from typing import Self

import uvicorn

from doorstep.core.errors import describe
from doorstep.service.errors import ConfigError
from doorstep.service.station import Station
from doorstep.service.web.app import make_app

MOST_CONNECTIONS = 256


class _CalmServer(uvicorn.Server):
    """Uvicorn's own loop wakes ten times a second, which is an eighth of what a quiet camera costs."""

    def __init__(self, config: uvicorn.Config) -> None:
        super().__init__(config)
        self.stop = threading.Event()

    async def main_loop(self) -> None:
        while not self.stop.is_set():
            await self.on_tick(0)  # for the Date header
            await asyncio.to_thread(self.stop.wait, 1)


class WebServer(AbstractContextManager["WebServer"]):
    def __init__(self, station: Station) -> None:
        web = station.config.web
        six = ":" in web.host
        try:
            self._socket = socket.create_server((web.host, web.port), family=socket.AF_INET6 if six else socket.AF_INET)
        except OSError as error:
            cause = describe(error).partition(" (while")[0]
            raise ConfigError(
                f"the page can't listen on {web.host}:{web.port}: {cause}; see --host and --port"
            ) from None
        # asyncio does this only for sockets that it made itself. Without it each answer waits 40 ms for an ACK.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        host = "localhost" if web.host in ("0.0.0.0", "::") else f"[{web.host}]" if six else web.host
        self.address = f"http://{host}:{web.port}"
        logging.getLogger("uvicorn.error").setLevel(logging.ERROR)  # It warns of each stray request.
        config = uvicorn.Config(
            make_app(station),
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            server_header=False,
            limit_concurrency=MOST_CONNECTIONS,
            timeout_graceful_shutdown=1,
        )
        self._server = _CalmServer(config)
        self._thread = threading.Thread(target=self._server.run, args=([self._socket],), name="web", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.stop.set()
        self._thread.join(3)
