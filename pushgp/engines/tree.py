"""Tree GP (Koza 1992)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pushgp.engines.nodes import GENE, blank_children, check_range
from pushgp.engines.tree_variation import MAX_SIZE, Breeding, RampedHalfAndHalf
from pushgp.errors import InputError, check_count, check_number
from pushgp.evolution.parents import check_selection, choose_pairs
from pushgp.evolution.population import Errors, Genomes, Indices, Population
from pushgp.evolution.selection import find_copies
from pushgp.evolution.stage import Stage
from pushgp.interpreter import MAX_INPUTS, Op
from pushgp.push.operators import operators_named
from pushgp.push.trees import Tree

SAME_ERROR = 1e-5  # rounding makes the errors of equal formulas differ by about this share
_VARIATIONS = ("crossover", "point_mutation", "subtree_mutation", "insertion", "deletion")


@dataclass(frozen=True, kw_only=True)
class TreeEngine:
    """Evolves formulas of `variables` inputs. An operator listed twice is drawn twice as often."""

    variables: int = 1
    operators: str | Sequence[str] = "+ - * /"
    constant_share: float = 0.25  # of new leaves
    constant_scales: Sequence[float] = (1.0,)  # a new constant is one of these times a normal draw
    max_size: int = 40
    max_depth: int = 12
    initial_depths: tuple[int, int] = (1, 4)

    selection: str = "tournament"
    tournament_size: int = 4
    elite_share: float = 0.15
    parsimony: float = 0.02  # a node must cut the error by about this share to pay for itself

    # Relative rates. Insertion puts a function above a subtree; deletion keeps a part of one.
    crossover: float = 0.45
    point_mutation: float = 0.1
    subtree_mutation: float = 0.1
    insertion: float = 0.25
    deletion: float = 0.1

    def __post_init__(self) -> None:
        check_count("variables", self.variables, 1, MAX_INPUTS)
        check_count("max_size", self.max_size, 1, MAX_SIZE)
        check_count("max_depth", self.max_depth, 0, MAX_SIZE)
        check_selection(self.selection, self.tournament_size)
        check_range("initial_depths", self.initial_depths, 0, MAX_SIZE)
        if not isinstance(self.constant_scales, Sequence):
            raise InputError("constant_scales must be a list of numbers")
        for name in ("constant_share", "elite_share", "parsimony", *_VARIATIONS):
            check_number(name, getattr(self, name), 0, 1)
        for scale in self.constant_scales:
            check_number("a constant scale", scale, 0, 1e300)
        if not (self.functions and len(self.constant_scales) and sum(self.rates)):
            raise InputError("trees need an operator, a constant scale and a rate above 0")

    @cached_property
    def functions(self) -> list[int]:
        return [operator.op for operator in operators_named(self.operators)]

    @property
    def rates(self) -> list[float]:
        return [getattr(self, name) for name in _VARIATIONS]

    def start(self, count: int, stage: Stage) -> Genomes:
        founders = Genomes.blank(count, self.max_size, GENE)
        stage.run(RampedHalfAndHalf(self, founders, stage.key))
        return founders

    def survive(self, population: Population, stage: Stage) -> Indices:
        count = min(math.ceil(self.elite_share * len(population)), len(population) - 1)
        return np.argsort(self.scores(population), kind="stable")[:count]

    def select(self, population: Population, count: int, stage: Stage) -> Indices:
        return choose_pairs(
            population, count, stage, self.selection, self.tournament_size, self.scores, mating=True
        )

    def vary(self, genomes: Genomes, parents: Indices, stage: Stage) -> Genomes:
        children = blank_children(genomes, parents, self.max_size)
        stage.run(Breeding(self, children, stage.key, genomes, parents))
        return children

    def express(self, genomes: Genomes, stage: Stage) -> Genomes:
        """A tree's program is a list of its nodes."""
        programs = Genomes.blank(len(genomes), self.max_size + 1, GENE)
        programs.genes[:, 1:] = genomes.genes
        programs.lengths[:] = genomes.lengths + 1
        lists = programs.genes[:, 0]
        lists["op"], lists["points"], lists["value"] = Op.LIST, programs.lengths, genomes.lengths
        return programs

    def scores(self, population: Population) -> Errors:
        """Errors, with a price on size. Trees that only repeat another's error come last."""
        lengths = population.genomes.lengths
        scores: Errors = np.log(population.errors + np.finfo(float).tiny) + self.parsimony * lengths
        scores[find_copies(population.errors, lengths, SAME_ERROR)] += 1e4
        return scores


def tree_at(genomes: Genomes, index: int, variables: Sequence[str] = ()) -> Tree:
    return Tree(genomes.genes[index, : genomes.lengths[index]][["op", "value"]].tolist(), variables)


def genomes_of(trees: Sequence[Tree], capacity: int) -> Genomes:
    genomes = Genomes.blank(len(trees), capacity, GENE)
    for index, tree in enumerate(trees):
        if len(tree) > capacity:
            raise InputError(f"tree {index} has {len(tree)} nodes; the limit is {capacity}")
        genomes.genes[index, : len(tree)] = [(op, 1, value) for op, value in tree.postfix]
        genomes.lengths[index] = len(tree)
    return genomes
