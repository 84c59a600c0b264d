"""Strings of bits, packed into words, and what an engine needs to know of their meaning."""

import re
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pushgp.errors import InputError, check_count
from pushgp.evolution.population import Errors
from pushgp.evolution.stage import Stage

Strings = NDArray[np.uint64]  # a row of words for each; see operators.pxd

MOST_BITS = 1_000_000
_GROUP = 8  # bits between spaces, so that two strings can be compared word by word


class Encoding:
    """Crossover of plain strings never cuts a `unit` of bits. Rearrangement shuffles `block`s."""

    unit = 1
    block = 0
    top_payoff: float | None = None  # an error of 0 has this payoff, and each unit of error costs 1
    has_subroutines = False

    def __init__(self, length: int) -> None:
        self.length = check_count("length", length, 1, MOST_BITS)

    def founders(self, count: int, stage: Stage) -> Strings:
        strings = stage.generator().integers(0, 2**64, (count, -(-self.length // 64)), np.uint64)
        return strings & pack(np.ones((1, self.length), bool))

    def payoffs(self, errors: Errors) -> Errors:
        """From 0 up, for selection in proportion. By default, the margin over the worst."""
        finite = errors[np.isfinite(errors)]
        top = finite.max(initial=-1e300) if self.top_payoff is None else self.top_payoff
        return np.clip(top / 2 - errors / 2, 0, 1e300) * 2  # halves cannot overflow

    def exchange_subroutines(self, mothers: Strings, fathers: Strings, stage: Stage) -> Strings:
        raise NotImplementedError


def pack(bits: ArrayLike) -> Strings:
    """From rows of zeros and ones."""
    packed = np.packbits(np.asarray(bits, bool), axis=1)
    padded = np.zeros((len(packed), -(-packed.shape[1] // 8) * 8), np.uint8)
    padded[:, : packed.shape[1]] = packed
    return padded.view(">u8").astype(np.uint64)


def unpack(strings: Strings, length: int) -> NDArray[np.uint8]:
    return np.unpackbits(strings.astype(">u8").view(np.uint8), axis=-1, count=length)


def pack_fields(fields: ArrayLike, width: int) -> Strings:
    """From rows of whole numbers of so many bits."""
    numbers = np.asarray(fields, np.int64)
    return pack((numbers[..., None] >> np.arange(width)[::-1] & 1).reshape(len(numbers), -1))


def ones_in(strings: Strings) -> NDArray[Any]:
    ones: NDArray[Any] = np.einsum("...i->...", np.bitwise_count(strings), dtype=np.int32)
    return ones


def spell_bits(strings: Strings, length: int, grouped: bool = False) -> list[str]:
    letters = unpack(strings, length) + ord("0")
    if grouped:
        letters = np.insert(letters, np.arange(_GROUP, length, _GROUP), ord(" "), axis=1)
    return [row.tobytes().decode() for row in letters]


def read_bits(text: str) -> NDArray[np.uint8]:
    """Spaces do not count."""
    if stray := re.search(r"[^01\s]", text):
        raise InputError(
            f"character {stray.start() + 1} of the genome is {stray[0]!r}; a genome is 0s and 1s"
        )
    return np.frombuffer("".join(text.split()).encode(), np.uint8) - np.uint8(ord("0"))
