"""Genomes whose genes are nodes of Push code."""

from collections.abc import Sequence

from pushgp.errors import InputError, check_count
from pushgp.evolution.population import Genomes, Indices
from pushgp.interpreter import pairs_of
from pushgp.push.programs import Program


def check_parents(genomes: Genomes, parents: Indices, capacity: int) -> None:
    """Compiled code trusts what is checked here."""
    if parents.ndim != 2 or parents.shape[1] != 2:
        raise InputError(f"each child needs two parents, but their shape is {parents.shape}")
    if genomes.genes.shape[1] != capacity or genomes.lengths.min() < 1:
        raise InputError(f"these genomes do not have from 1 to {capacity} nodes")


def check_range(name: str, pair: object, least: int, most: int) -> None:
    if not isinstance(pair, Sequence) or len(pair) != 2:
        raise InputError(f"{name} must be a pair: the least and the greatest")
    check_count(f"the least of {name}", pair[0], least, most)
    check_count(f"the greatest of {name}", pair[1], pair[0], most)


def program_at(programs: Genomes, index: int) -> Program:
    return Program(pairs_of(programs.genes[index, : programs.lengths[index]]))
