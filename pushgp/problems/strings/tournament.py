"""A round-robin of given strategies, and an evolutionary tournament among them."""

from collections.abc import Sequence

import numpy as np

from pushgp.engines.ga.encodings import Strings
from pushgp.errors import check_count
from pushgp.evolution.chronicle import Chronicle
from pushgp.evolution.loop import Budget
from pushgp.evolution.population import Errors
from pushgp.evolution.stage import Stage
from pushgp.pictures import Bars
from pushgp.problems.strings.base import Appraisal, Trial
from pushgp.problems.strings.prisoners import NAMED, PrisonersDilemma, read_strategy, round_robin
from pushgp.push.values import listed


class Tournament(PrisonersDilemma):
    population_size = 500
    budget = Budget(generations=100)
    defaults = {"selection": "quota", "crossover": 0, "mutation": 0, "elite_share": 0}

    def __init__(self, strategies: Sequence[str] = (*NAMED,), turns: int = 151) -> None:
        super().__init__("peers", turns)
        texts = [str(text) for text in listed(strategies, "strategies")]
        check_count("the number of strategies", len(texts), 2, 100)
        self.entrants = np.vstack([read_strategy(text) for text in texts])
        self.names = [t if t in NAMED else f"strategy {n}" for n, t in enumerate(texts, 1)]
        self.totals = round_robin(texts, turns).mean(axis=1).tolist()
        self.length = self.landscape.length  # with the bit that makes a player random

    def founders(self, count: int, stage: Stage) -> Strings:
        return self.entrants[np.arange(count) % len(self.entrants)]

    def spell(self, string: Strings) -> str:
        names = [name for name in NAMED if (read_strategy(name) == string).all()]
        return names[0] if names else super().spell(string)[:-1]

    def observe(self, trial: Trial, errors: Errors) -> dict[str, float]:
        shares = (trial.strings[:, None] == self.entrants).all(axis=2).mean(axis=0)
        return dict(zip(self.names, shares.tolist(), strict=True))

    def review(self, best: Appraisal, chronicle: Chronicle) -> Appraisal:
        labels = {name: name for name in self.names}
        return best.showing(
            Bars("Round-robin: mean payoff for a turn", self.names, {"payoff": self.totals}),
            chronicle.curves("Evolutionary tournament: shares of the population", "share", labels),
            round_robin=dict(zip(self.names, self.totals, strict=True)),
            last_shares={name: chronicle.rows[-1][name] for name in self.names},
        )


make = Tournament
