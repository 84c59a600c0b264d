"""The stocks of terms that a search has made, kept while they may be wanted again."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pushgp.regression.guided.enumeration import enumerated, with_constants
from pushgp.regression.guided.terms import Terms
from pushgp.regression.judge import Judge
from pushgp.regression.rules import Rules
from pushgp.regression.samples import Sample

KEPT = 12


class Tier(NamedTuple):
    """Many terms on few rows find what is exact; few terms on many rows see through noise."""

    rows: int
    terms: int
    drawn: int  # further terms, with random constants


QUICK, WIDE, STEADY = Tier(128, 4000, 2000), Tier(128, 24_000, 2000), Tier(1024, 1500, 600)


class Store:
    """Each stock is a pure function of its arguments, so none needs a place in a checkpoint."""

    def __init__(self, judge: Judge, rules: Rules, seed: int) -> None:
        self.judge, self.rules, self.seed = judge, rules, seed
        self._listed = lru_cache(KEPT)(self._make_list)
        self._drawn = lru_cache(2)(self._draw)

    def sample(self, tier: Tier) -> Sample:
        return self.judge.parts(tier.rows)[0].sample

    def listed(self, tier: Tier, columns: Sequence[int], is_plain: bool) -> Terms:
        return self._listed(tier, tuple(columns), is_plain)

    def drawn(self, tier: Tier, columns: Sequence[int], draw: int) -> Terms:
        return self._drawn(tier._replace(terms=0), tuple(columns), draw)

    def _make_list(self, tier: Tier, columns: tuple[int, ...], is_plain: bool) -> Terms:
        generator = np.random.default_rng([self.seed, *columns])
        terms = enumerated(columns, self.sample(QUICK), self.rules, is_plain, tier.terms, generator)
        return Terms(terms, self.sample(tier))

    def _draw(self, tier: Tier, columns: tuple[int, ...], draw: int) -> Terms:
        generator, small = (
            np.random.default_rng([self.seed, draw]),
            self.listed(QUICK, columns, True),
        )
        terms = with_constants(small, self.rules, tier.drawn, generator)
        return Terms(terms, self.sample(tier), tier.drawn)
