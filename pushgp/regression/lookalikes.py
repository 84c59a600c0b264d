"""Columns of numbers that are seldom meant as measurements: error bars, row numbers and dates."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from pushgp.regression.samples import Floats
from pushgp.regression.units import split_header

ERROR_BAR, ROW_NUMBER, DATE = "an error bar", "a row number", "a date"

_ERROR_WORDS = {
    *("err", "error", "errors", "sd", "se", "sem", "std", "stdev", "stddev", "stderr"),
    *("unc", "uncert", "uncertainty", "±"),
}
# These also name quantities, so they count only beside a column's name, or after the target.
_DOUBTFUL_WORDS = {"sigma", "sig", "\N{GREEK SMALL LETTER SIGMA}"}
_FILLERS = {"standard", "dev", "deviation", "bar", "bars", "of", "in", "abs", "1"}
_COUNTER_WORDS = {
    *("id", "index", "idx", "row", "rowid", "no", "nr", "#", "obs", "observation", "record"),
    *("sample", "run", "trial", "serial", "case", "entry"),
}
_DATE_WORDS = {"date", "datum", "fecha", "datetime", "timestamp"}
_CLOCK_WORDS = {"day", "time", "when", "measured", "recorded"}
_SHEET_DAYS, _EPOCH_SECONDS = (32_874, 54_789), (6.3e8, 2.5e9)  # 1990 to 2050


def _words(header: str) -> list[str]:
    name = split_header(header)[0].replace("+/-", "±").replace("+-", "±")
    name = re.sub(r"(?<=[a-z])(?=[A-Z][a-z]|ID\b)", " ", name)
    return re.findall(r"[^\W_]+|[±#]", name.casefold())


def resemblance(header: str, values: Floats, others: Sequence[str], is_last: bool) -> str | None:
    """What a column seems to be, if anything. `is_last` means that no input follows it."""
    values, words = values[np.isfinite(values)], _words(header)
    if not (len(values) and words):
        return None
    if values.min() >= 0 and _names_an_error(words, others, is_last):
        return ERROR_BAR
    is_whole = not (values % 1).any()
    if _DATE_WORDS & set(words) or (is_whole and _are_compact_dates(values)):
        return DATE
    spans = (_SHEET_DAYS, _EPOCH_SECONDS) if _CLOCK_WORDS & set(words) else ()
    if split_header(header)[1] is None and any(
        a < values.min() <= values.max() < b for a, b in spans
    ):
        return DATE
    is_counter = words[-1] in _COUNTER_WORDS or (
        words[0] in _COUNTER_WORDS and words[-1] == "number"
    )
    return ROW_NUMBER if is_counter and is_whole and pd.Index(values).is_unique else None


def counts_the_rows(values: Floats) -> bool:
    return len(values) >= 8 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def _names_an_error(words: list[str], others: Sequence[str], is_last: bool) -> bool:
    words = [word for word in words if word not in _FILLERS] or words[-1:]
    marks = _ERROR_WORDS | _DOUBTFUL_WORDS | {"deviation"}
    rest, joined = [word for word in words if word not in marks], "".join(words)
    if not rest:
        return is_last or bool(_ERROR_WORDS & set(words))
    names = {"".join(_words(other)) for other in others}
    if len(rest) < len(words):
        return "".join(rest) in names or bool((_ERROR_WORDS - {"se"}) & set(words))
    is_difference = is_last and joined[0] in "dδ" and joined[1:] in names
    return is_difference or any(
        joined.removesuffix(end) in names - {joined} for end in ("err", "error")
    )


def _are_compact_dates(values: Floats) -> bool:
    """Such as 20240131."""
    if not 19_000_101 <= values.min() <= values.max() <= 21_001_231:
        return False
    months, days = values // 100 % 100, values % 100
    return bool(np.all((months >= 1) & (months <= 12) & (days >= 1) & (days <= 31)))
