"""`evolve` and `synthesize`."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from pushgp.errors import InputError, check_number, check_seed, unknown
from pushgp.evolution.loop import Budget, Evolution, Generation
from pushgp.evolution.population import Indices
from pushgp.problems.base import BaseProblem
from pushgp.problems.cases import Problem
from pushgp.problems.catalog import find_problem, options_of
from pushgp.push.programs import Program
from pushgp.push.values import listed
from pushgp.runs.case_files import read_cases
from pushgp.runs.engines import ENGINES, check_settings, usual_selection
from pushgp.runs.examiner import Examiner, Sampling
from pushgp.runs.presets import PRESETS, preset_for
from pushgp.runs.simplify import simplify

POPULATION = 1000
DEFAULT_EVALUATIONS = 5_000_000
PATIENCE = 300
KEEP_BACK = 0.2
FEWEST_CASES = 5  # with fewer, a fifth of them is not a case


@dataclass(frozen=True)
class Best:
    """The best program, simplified, with its error and hits on all the problem's cases."""

    program: Program
    error: float
    hits: int
    cases: int
    moves: int | None = None  # in a world


@dataclass(frozen=True)
class Run:
    """`seconds` is the time of the search, less a last check. `seed` and `evaluations` repeat it."""

    solved: bool
    best: Best
    generation: int
    evaluations: int
    seconds: float
    stop_reason: str
    seed: int
    kept_back: int  # cases that the search never trained on


def evolve(
    problem: BaseProblem | str,
    engine: str | None = None,
    *,
    seed: int = 0,
    n_jobs: int | None = 1,
    max_time: float | None = None,
    max_evaluations: int | None = None,
    max_generations: int | None = None,
    population_size: int | None = None,
    preset: str | None = None,
    settings: Mapping[str, Any] | None = None,
    without: str | Iterable[str] = (),
    keep_back: float = 0.0,
    listener: Callable[[Generation, Examiner], None] | None = None,
) -> Run:
    """Search for a program that solves a problem. Ctrl-C ends it, and keeps the best so far.

    With no budget, it takes five million evaluations. `settings` are the engine's, a built-in
    problem's options, `sampling`, `sample_share` and `patience`. `without` names primitives or
    instructions to leave out. `keep_back` is the share of cases that only test a solution.
    """
    if not isinstance(settings, Mapping | None):
        raise InputError(f"settings must map names to values, not {settings!r:.40}")
    settings, options = dict(settings or {}), options_of(problem)
    problem = find_problem(
        problem, **{key: settings.pop(key) for key in options if key in settings}
    )
    if engine is None:
        engine = max(problem.engines, key=lambda name: name in PRESETS.get(str(preset), ()))
    if engine not in ENGINES:
        raise unknown("engine", engine, ENGINES)
    problem.check_engine(engine)
    chosen = preset_for(preset, engine)
    settings = {**problem.settings.get(engine, {}), **chosen.get("settings", {}), **settings}

    training, kept_back = _split_cases(problem, keep_back, check_seed(seed))
    patience = settings.pop("patience", PATIENCE)
    sampling = Sampling(
        **{f.name: settings.pop(f.name) for f in fields(Sampling) if f.name in settings}
    )
    engine_type, set_up = ENGINES[engine]
    check_settings(engine_type, settings, ["patience", "sampling", "sample_share", *options])
    unwanted = without.split() if isinstance(without, str) else listed(without, "without")
    settings.setdefault("selection", usual_selection(problem))
    breeder = set_up(problem, training, list(map(str, unwanted)), **settings)
    examiner = Examiner(problem, breeder, sampling, training, kept_back)
    budget = Budget(
        chosen.get("max_generations") if max_generations is None else max_generations,
        chosen.get("max_evaluations") if max_evaluations is None else max_evaluations,
        max_time,
    )
    if population_size is None:
        population_size = chosen.get("population_size", POPULATION)
    evolution = Evolution(
        examiner,
        breeder,
        budget.or_evaluations(DEFAULT_EVALUATIONS),
        population_size=population_size,
        patience=patience,
        seed=seed,
        n_jobs=n_jobs,
    )

    last, best = None, None
    try:
        for last in evolution:
            if listener:
                listener(last, examiner)
        best = _simplified(examiner, seed, evolution.threads)
    except KeyboardInterrupt:
        pass
    if last is None:
        raise KeyboardInterrupt  # it came before there was anything to keep
    reason = str(last.stop_reason) if best else "interrupted"
    best = best or Best(examiner.best, *problem.score(examiner.best, evolution.threads))
    seconds, kept = last.seconds - examiner.check_seconds, len(examiner.kept_back)
    return Run(best.error == 0, best, last.number, last.evaluations, seconds, reason, seed, kept)


def _simplified(examiner: Examiner, seed: int, threads: int) -> Best:
    problem = examiner.problem
    while True:
        # Cases kept back may guard a program that has passed them, but must not shape one.
        cases = problem.distinct if examiner.solved else examiner.training
        program = simplify(examiner.best, problem, cases, seed, threads)
        best = Best(program, *problem.score(program, threads))
        if best.error == 0 or not examiner.solved:
            return best
        # It has lost something that only a further case needs.
        if (harder := problem.refute(program, 0, threads)) is None:
            return best
        problem = harder


def synthesize(
    cases: Problem | Iterable[Any] | str | os.PathLike[str],
    *,
    keep_back: float = KEEP_BACK,
    **options: Any,
) -> Run:
    """Write a program from examples: a file of cases, a list of them, or a `Problem`.

    Some cases are kept back, and "solved" means that those pass too. Options are those of `evolve`.
    """
    if isinstance(cases, str | os.PathLike):
        rows, names = read_cases(cases)
        cases = Problem(rows, names=names)
    problem = cases if isinstance(cases, Problem) else Problem(cases)
    return evolve(problem, keep_back=keep_back, **options)


def _split_cases(problem: BaseProblem, share: float, seed: int) -> tuple[Indices, Indices]:
    cases = np.random.default_rng(seed).permutation(problem.distinct)
    if check_number("the share of cases kept back", share, 0, 0.9) == 0:
        return cases, cases[:0]
    if len(cases) < FEWEST_CASES:
        raise InputError(
            f"there are too few cases to keep any back: {len(cases)} distinct, and it takes "
            f"{FEWEST_CASES}; add some, or keep none back (--keep-back 0)"
        )
    count = min(max(round(share * len(cases)), 1), len(cases) - 1)
    return cases[count:], cases[:count]
