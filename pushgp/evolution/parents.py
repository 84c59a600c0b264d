"""The ways of choosing parents, which every engine offers."""

from collections.abc import Callable

from pushgp.errors import InputError, check_count, unknown
from pushgp.evolution.lexicase import lexicase
from pushgp.evolution.population import Errors, Indices, Population
from pushgp.evolution.selection import tournaments
from pushgp.evolution.stage import Stage

SELECTIONS = ("tournament", "lexicase", "epsilon-lexicase")


def check_selection(selection: str, tournament_size: int) -> None:
    check_count("tournament_size", tournament_size, 1, 10_000)
    if selection not in SELECTIONS:
        raise unknown("selection", selection, SELECTIONS)


def choose_pairs(
    population: Population,
    count: int,
    stage: Stage,
    selection: str,
    tournament_size: int,
    scores: Callable[[Population], Errors],
    mating: bool,
) -> Indices:
    """Two parents for each child. Without `mating` only the first matters, and it is both."""
    draws = 2 * count if mating else count
    if selection == "tournament":
        winners = tournaments(scores(population), draws, tournament_size, stage)
    elif population.case_errors is None:
        raise InputError(f"{selection} needs a problem that gives an error for each case")
    else:
        winners = lexicase(population.case_errors, draws, selection != "lexicase", stage)
    return (winners if mating else winners.repeat(2)).reshape(count, 2)
