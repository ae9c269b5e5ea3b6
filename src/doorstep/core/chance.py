"""Seeded random choices, in the words that the renderer and the augmentations use."""

import math
from collections.abc import Mapping, Sequence
from typing import TypeVar

import numpy as np

T = TypeVar("T")


class Dice(np.random.Generator):
    def __init__(self, *seed: int) -> None:
        super().__init__(np.random.PCG64(seed))

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def pick(self, options: Sequence[T]) -> T:
        return options[int(self.integers(len(options)))]

    def weighted(self, weights: Mapping[T, float]) -> T:
        shares = np.array(list(weights.values()), float)
        return list(weights)[self.choice(len(shares), p=shares / shares.sum())]

    def scale(self, low: float, high: float) -> float:
        """A factor, uniform in its logarithm."""
        return math.exp(self.uniform(math.log(low), math.log(high)))

    def side(self) -> int:
        return self.pick((-1, 1))
