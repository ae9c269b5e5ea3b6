"""Spreading work over the cores, or over a Ray cluster."""

import logging
import multiprocessing
import os
import socket
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Any, TypeVar
from urllib.parse import urlsplit

import cv2

from doorstep.core.errors import DoorstepError, describe

T = TypeVar("T")
R = TypeVar("R")

# Results wait for those before them, and one slow item must not leave the other workers idle.
_AHEAD_PER_WORKER = 8
_TICK_S = 0.25
_MOST_PROCESSES = 61  # Windows can wait for no more.


def cores() -> int:
    """Those that this process may use, which in a container are fewer than the machine's."""
    return cv2.getNumberOfCPUs()


def map_on_cores(work: Callable[[T], R], items: Sequence[T], description: str, ray: str | None = None) -> Iterator[R]:
    """Results in order, with a progress bar. Workers are spawned, since OpenGL and CUDA don't survive a fork."""
    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    results = map_on_ray(work, items, ray) if ray else _map_on_processes(work, items)
    yield from track(results, description, len(items), console=console, disable=not console.is_terminal)


def _map_on_processes(work: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(
        min(cores(), _MOST_PROCESSES), context, initializer=cv2.setNumThreads, initargs=(1,)
    ) as pool:
        yield from pool.map(work, items)


def map_on_threads(
    work: Callable[[T], R], items: Iterable[T], meanwhile: Callable[[], object], abandon: Callable[[], object]
) -> Generator[R, None, None]:
    """For work that mostly runs outside the interpreter. `abandon` must make the running calls return."""
    pool = ThreadPoolExecutor(cores(), "doorstep-worker")
    try:
        yield from _in_order((pool.submit(work, item) for item in items), cores(), meanwhile)
    finally:
        abandon()
        pool.shutdown(cancel_futures=True)


def map_on_ray(work: Callable[[T], R], items: Iterable[T], address: str) -> Generator[R, None, None]:
    """Ray runs again whatever a lost node was working on."""
    with _cluster(address) as ray:
        remote = ray.remote(lambda item: work(item))
        futures = (remote.remote(item).future() for item in items)
        try:
            yield from _in_order(futures, max(1, int(ray.cluster_resources().get("CPU", 1))), lambda: None)
        except ray.exceptions.RayError as error:
            raise DoorstepError(f"Ray at {address}: {describe(getattr(error, 'cause', error))}") from error


def _in_order(futures: Iterable[Future[R]], workers: int, meanwhile: Callable[[], object]) -> Iterator[R]:
    def result(future: Future[R]) -> R:
        while not wait([future], _TICK_S).done:
            meanwhile()
        return future.result()

    running: deque[Future[R]] = deque()
    for future in futures:
        running.append(future)
        while running and (running[0].done() or len(running) >= _AHEAD_PER_WORKER * workers):
            yield result(running.popleft())
    while running:
        yield result(running.popleft())


@contextmanager
def _cluster(address: str) -> Iterator[Any]:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    import ray

    # Ray would try for minutes, and takes some words as leave to start a cluster that anyone can reach.
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        if not parts.hostname or not parts.port:
            raise ValueError("give its head node as HOST:PORT")
        socket.create_connection((parts.hostname, parts.port), timeout=10).close()
    except (OSError, ValueError) as error:
        raise DoorstepError(f"Ray at {address}: {describe(error)}") from error
    if ray.is_initialized():
        yield ray
        return
    with ray.init(address, logging_level=logging.ERROR, log_to_driver=False):
        yield ray
