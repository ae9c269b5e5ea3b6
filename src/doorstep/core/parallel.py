"""Spreading work over the cores."""

import multiprocessing
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

import cv2
from rich.console import Console
from rich.progress import track

T = TypeVar("T")
R = TypeVar("R")


def map_on_cores(work: Callable[[T], R], items: Sequence[T], description: str) -> Iterator[R]:
    """Results in order, with a progress bar. Workers are spawned, since OpenGL and CUDA don't survive a fork."""
    context, console = multiprocessing.get_context("spawn"), Console(stderr=True)
    with ProcessPoolExecutor(mp_context=context, initializer=cv2.setNumThreads, initargs=(1,)) as pool:
        results = pool.map(work, items)
        yield from track(results, description, len(items), console=console, disable=not console.is_terminal)
