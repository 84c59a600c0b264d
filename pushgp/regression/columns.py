"""Give each column of a table its role: input, target, or unused for a stated reason."""

import difflib
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from pushgp.errors import InputError
from pushgp.regression.numerals import best_mark, is_gap, read_numbers
from pushgp.regression.tables import check_unique

# An unnamed first column, as read_table, pandas and R's readr call it.
INDEX_NAME = re.compile(r"\(column \d+\)|Unnamed: 0(\.\d+)?|\.\.\.1")
WITH_UNIT = re.compile(r"[-+−]?([$€£¥] ?-?\d[\d.,]*|\d[\d.,]*(\s[^\d\s]{1,6}|[%°$€]))")


@dataclass(frozen=True)
class Dataset:
    """The finite numbers to fit, and what became of everything else in the table."""

    inputs: pd.DataFrame
    target: "pd.Series[float]"
    roles: dict[str, str]
    dropped_rows: list[int]


def assign_roles(
    frame: pd.DataFrame,
    *,
    target: str | None = None,
    ignore: Sequence[str] = (),
    missing: Literal["error", "drop"] = "error",
) -> Dataset:
    """Split a table from read_table into inputs and a target.

    The target is the last column that is not ignored, unless it is named. Rows with a gap in a
    used column raise InputError, or with missing="drop" are left out and listed.
    """
    if missing not in ("error", "drop"):
        raise InputError(f"--missing takes 'error' or 'drop', not {missing!r}")
    names = list(frame.columns)
    check_unique(names)
    ignored = {_match(name, names, "--ignore") for name in ignore}
    target = _choose_target(target, names, ignored)

    roles, used = {}, {}
    for place, name in enumerate(names):
        if name in ignored:
            roles[name] = "ignored"
        elif name != target and _is_index(names[: place + 1]):
            roles[name] = "not used: row index"
        elif isinstance(values := _numbers(frame[name], is_target=name == target), str):
            roles[name] = f"not used: {values}"
        else:
            roles[name] = "target" if name == target else "input"
            used[name] = values
    if target not in used:
        raise InputError(
            f"column {target!r} cannot be the target "
            f"({roles[target].removeprefix('not used: ')}); "
            "name a column of plain numbers with --target"
        )
    if len(used) == 1:
        others = "".join(f"; {name!r} is {role}" for name, role in roles.items() if name != target)
        raise InputError(f"no column of numbers is left as an input for {target!r}{others}")

    table, dropped_rows = _without_gaps(pd.DataFrame(used, copy=False), missing)
    return Dataset(table.drop(columns=target), table[target], roles, dropped_rows)


def numbers_in(frame: pd.DataFrame, wanted: str) -> "pd.Series[float]":
    """One column, with NaN in its gaps."""
    check_unique(list(frame.columns))
    values = _numbers(
        frame[_match(wanted, list(frame.columns), "the formula's inputs")], is_target=True
    )
    if isinstance(values, str):
        raise InputError(f"the formula needs numbers in the column {wanted!r}, but it is {values}")
    return values


def _choose_target(wanted: str | None, names: list[str], ignored: set[str]) -> str:
    if wanted is None:
        kept = [name for name in names if name not in ignored]
        if not kept:
            raise InputError("every column is ignored")
        return kept[-1]
    target = _match(wanted, names, "--target")
    if target in ignored:
        raise InputError(f"column {target!r} is named by both --target and --ignore")
    return target


def _match(wanted: str, names: list[str], option: str) -> str:
    if wanted in names:
        return wanted
    alike = [name for name in names if _folded(name) == _folded(wanted)]
    if len(alike) == 1:
        return alike[0]
    nearest = alike or [
        max(names, key=lambda n: difflib.SequenceMatcher(None, _folded(n), _folded(wanted)).ratio())
    ]
    raise InputError(
        f"{option}: no column is named {wanted!r}; did you mean {' or '.join(map(repr, nearest))}?"
    )


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def _is_index(names_so_far: list[str]) -> bool:
    return all(map(INDEX_NAME.fullmatch, names_so_far))


def _numbers(column: pd.Series, *, is_target: bool) -> "pd.Series[float] | str":
    """The column's numbers, with NaN in its gaps, or else what it holds instead."""
    if pd.api.types.is_numeric_dtype(column):
        values = column.astype(np.float64)
        stray = np.isinf(values.to_numpy())
    else:
        cells = column.astype(object).fillna("").astype(str).tolist()
        values = pd.Series(read_numbers(cells, best_mark(cells) or "."), index=column.index)
        stray = ~np.isfinite(values.to_numpy()) & ~np.array(list(map(is_gap, cells)), dtype=bool)
        if stray.any() and not np.isfinite(values).any():
            with_units = all(WITH_UNIT.fullmatch(cell) or is_gap(cell) for cell in cells)
            return "numbers with units" if with_units else "text"
    if stray.any():
        place = int(stray.argmax())
        other_fix = "" if is_target else ", or leave the column out with --ignore"
        raise InputError(
            f"row {column.index[place]}, column {column.name!r}: {str(column.iloc[place])!r} is "
            f"not a finite number like the others; correct or empty the cell{other_fix}"
        )
    return values if values.notna().any() else "empty"


def _without_gaps(table: pd.DataFrame, missing: str) -> tuple[pd.DataFrame, list[int]]:
    gaps = table.isna()
    incomplete = gaps.any(axis=1)
    rows = table.index[incomplete].tolist()
    if rows and missing == "error":
        first = gaps.iloc[int(incomplete.argmax())]
        count = f" ({len(rows):,} rows have gaps)" if len(rows) > 1 else ""
        raise InputError(
            f"row {rows[0]}, column {first.idxmax()!r} has no value{count}; "
            "fill it in, or leave out such rows with --missing drop"
        )
    if len(table) - len(rows) < 2:
        kind = "complete rows" if rows else "rows of data"
        raise InputError(f"a fit needs at least 2 {kind}; the table has {len(table) - len(rows)}")
    return (table[~incomplete] if rows else table), rows
