"""Schemata (Holland 1975, chapter 4), and the bound of the schema theorem (6.2.3)."""

import re

import numpy as np
from numpy.typing import NDArray

from pushgp.engines.ga.encodings import Strings, pack
from pushgp.errors import InputError
from pushgp.evolution.population import Errors


class Schema:
    """The strings that match a pattern such as `1**0*`, in which `*` or `#` is either bit."""

    def __init__(self, pattern: str) -> None:
        if not isinstance(pattern, str) or not pattern:
            raise InputError(f"a schema is text such as 1**0*, not {pattern!r:.40}")
        if stray := re.search(r"[^01*#]", pattern):
            raise InputError(
                f"character {stray.start() + 1} of the schema is {stray[0]!r}, not 0, 1 or *"
            )
        self.pattern = pattern
        self._defined = [place for place, mark in enumerate(pattern) if mark in "01"]
        self._mask, self._bits = pack([[m in "01" for m in pattern], [m == "1" for m in pattern]])

    @property
    def order(self) -> int:
        return len(self._defined)

    @property
    def defining_length(self) -> int:
        return self._defined[-1] - self._defined[0] if self._defined else 0

    def instances(self, strings: Strings) -> NDArray[np.bool_]:
        return np.asarray(((strings & self._mask) == self._bits).all(axis=1))

    def bound(self, strings: Strings, payoffs: Errors, crossover: float, mutation: float) -> float:
        """The least share of instances to expect in the next generation.

        It holds for selection in proportion to payoff, and crossover at one point.
        """
        instances = self.instances(strings)
        chosen = payoffs[instances].sum() / payoffs.sum() if payoffs.any() else instances.mean()
        cut = crossover * self.defining_length / max(len(self.pattern) - 1, 1)
        # A cut does no harm if the mate, who was selected too, is an instance.
        return float(chosen * (1 - cut * (1 - chosen)) * (1 - mutation) ** self.order)
