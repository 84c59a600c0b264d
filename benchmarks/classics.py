"""The classic experiments with genetic algorithms, each beside its baseline, over many seeds."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial

import click
import numpy as np
from scipy.stats import mannwhitneyu

import pushgp

SEARCH = ("preset", "population_size", "max_generations", "max_evaluations", "max_time")
PLAIN = {"inversion": 0, "diploid": False}
ASEXUAL = {"crossover": 0}
EXCHANGES = {name: {"exchange": name} for name in ("body", "level", "subgraph")}
WALKS = {
    "walk": {"preset": "walk", "temperature": 0},
    "annealing": {"preset": "annealing"},
    "GSA": {"preset": "gsa"},
    "GA": {},
}
ENCODINGS = {name: {"encoding": name} for name in ("direct", "enzymatic")}
GRAMMARS = {name: {"encoding": name} for name in ("direct", "grammar")}
TESTS = {name: {"tests": name} for name in ("random", "coevolving", "all")}
WEIGHTS = {"independent": {"crossing": "independent"}, "crossover": {}}

# A problem, the figure to report, options for all its conditions, and those. The first is the base.
EXPERIMENTS = {
    "plans": (
        *("onemax", "error", {"population_size": 50, "max_evaluations": 5000}),
        {
            "simple": {"preset": "simple"},
            "generational": {"preset": "holland"},
            "one-at-a-time": {"preset": "one-at-a-time"},
            "generational, steady mutation": {"preset": "holland", "mutation_decay": 0},
            "default": {},
        },
    ),
    "crossings": (
        *("onemax", "evaluations", {"length": 500, "population_size": 200}),
        {
            "none": ASEXUAL,
            **{f"{n} points": {"crossing": "points", "points": n} for n in (1, 2, 8)},
            "uniform": {},
        },
    ),
    "gray": ("rastrigin", "error", {}, {"binary": {"gray": False}, "Gray": {}}),
    "powers": (
        "powers",
        "value",
        {"max_generations": 100},
        {"simple": {"preset": "simple"}, "default": {}},
    ),
    "inversion": (
        *("linkage", "traps_solved", {}),
        {
            "none": PLAIN,
            "inversion": {},
            "4 chromosomes": {**PLAIN, "chromosomes": 4},
            "and translocation": {**PLAIN, "chromosomes": 4, "translocation": 0.3},
            "none, on adjacent bits": {**PLAIN, "scattered": False},
        },
    ),
    "dominance": (
        *("seasons", "mean_error", {}),
        {
            "haploid": PLAIN,
            "diploid": {},
            "dominance change": {"dominance_change": 0.05},
            "duplication": {**PLAIN, "duplication": 0.2, "deletion": 0.2},
            "haploid, tenfold mutation": {**PLAIN, "mutation": 0.005},
        },
    ),
    "niches": ("niches", "mean_counts", {}, {"shared": {}}),
    "schemata": (
        "schemata",
        "mean_count mean_bound",
        {},
        {"11*1": {}, "ends": {"schema": f"1{'*' * 18}1"}},
    ),
    "recogniser": ("recogniser", "evaluations", {}, WEIGHTS),
    "false-peak": ("false-peak", "last_share_of_best_pair last_mean_payoff", {}, WEIGHTS),
    "speciation": (
        *("twin-peaks", "last_share_of_hybrids", {}),
        {"none": {"mating_distance": 1}, "speciation": {}},
    ),
    "process-graph": (
        "process-graph",
        "error",
        {"max_generations": 200},
        {"mutation": ASEXUAL} | EXCHANGES,
    ),
    "one-step": (
        "threshold-network",
        "error",
        {"max_generations": 100},
        {"mutation": ASEXUAL} | EXCHANGES,
    ),
    "multistep": (
        *(
            "threshold-network",
            "error",
            {"multistep": True, "max_generations": 40, "population_size": 200},
        ),
        {"mutation": ASEXUAL} | EXCHANGES,
    ),
    "enzymes": ("enzymes", "error", {}, ENCODINGS),
    "enzymes, random": ("enzymes", "error", {"target": "random"}, ENCODINGS),
    "walks": ("uncorrelated", "gap_against_random_optimum error", {}, WALKS),
    "walks, rare": ("uncorrelated", "last_mean_gap error", {"rarity": 20}, WALKS),
    "walks, rastrigin": (
        *(
            "rastrigin",
            "error",
            {"max_evaluations": 200_000, "population_size": 100, "temperature": 10},
        ),
        WALKS,
    ),
    "grammar": ("network-architecture", "error", {}, GRAMMARS),
    "grammar, 8": ("network-architecture", "error", {"size": 8}, GRAMMARS),
    "weights": ("network-weights", "evaluations", {}, {"3 bits": {}, "4 bits": {"inputs": 4}}),
    "dilemma": (
        "prisoners-dilemma",
        "score tit_for_tat_score",
        {},
        {"default": {}, "Axelrod's": {"population_size": 20, "max_generations": 50}},
    ),
    "peers": (
        "prisoners-dilemma",
        "lowest_mean_payoff last_mean_payoff",
        {"opponents": "peers"},
        {"peers": {}},
    ),
    "learning-rule": (
        "learning-rule",
        "is_delta_rule unseen_fitness delta_unseen_fitness",
        {},
        {"default": {}},
    ),
    "sorting-8": ("sorting-network", "sorts comparators", {"max_evaluations": 4_000_000}, TESTS),
    "sorting-16": (
        "sorting-network",
        "sorts comparators",
        {"inputs": 16, "max_evaluations": 4_000_000},
        TESTS,
    ),
    "rearrangement": (
        *("image-compression", "overlap", {"max_evaluations": 200_000}),
        {f"rate {rate}": {"rearrangement": rate} for rate in (0, 0.01, 1)},
    ),
    "sierpinski": ("image-compression", "overlap", {}, {"default": {}}),
    "tracker-fsa": ("tracker-fsa", "hits generation seconds_per_generation", {}, {"default": {}}),
    "tracker-ann": ("tracker-ann", "hits generation seconds_per_generation", {}, {"default": {}}),
}


def measure(problem, options, seed):
    search = {name: value for name, value in options.items() if name in SEARCH}
    settings = {name: value for name, value in options.items() if name not in SEARCH}
    run = pushgp.evolve(problem, seed=seed, settings=settings, **search)
    pace = {"seconds_per_generation": run.seconds / (run.generation + 1)}
    return run.summary | run.best.summary | pace


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(EXPERIMENTS)))
@click.option("--seeds", default=20)
@click.option("--workers", default=2)
def main(names, seeds, workers):
    """Each figure is a mean [least, median, most]. p is Mann and Whitney's, against the first."""
    with ProcessPoolExecutor(workers) as pool:
        for name in names or EXPERIMENTS:
            problem, figures, shared, conditions = EXPERIMENTS[name]
            click.echo(f"{name}: {problem} {shared or ''}")
            bases = {}
            for label, own in conditions.items():
                runs = list(
                    pool.map(partial(measure, problem, shared | own), range(100, 100 + seeds))
                )
                parts = [f"{sum(run['solved'] for run in runs)} of {seeds} solved"]
                for figure in [*figures.split(), "seconds"]:
                    values = np.array([run[figure] for run in runs], float)
                    parts.append(f"{figure} {describe(values, bases.setdefault(figure, values))}")
                click.echo(f"  {label}: {'; '.join(parts)}")


def describe(values, base):
    if values.ndim > 1:
        return values.mean(axis=0).round(1)
    spread = ", ".join(f"{value:.4g}" for value in np.percentile(values, [0, 50, 100]))
    chance = "" if values is base else f" p={mannwhitneyu(values, base).pvalue:.2g}"
    return f"{values.mean():.4g} [{spread}]{chance}"


if __name__ == "__main__":
    main()
