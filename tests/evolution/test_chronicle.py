import json
import math

import pytest

from pushgp.evolution.chronicle import Chronicle


def filled(times, chronicle=None):
    chronicle = chronicle or Chronicle()
    for time in times:
        chronicle.add(time, {"double": 2.0 * time})
    return chronicle


@pytest.mark.parametrize(
    ("count", "stride"), [(1, 1), (1024, 1), (1025, 2), (1026, 2), (2048, 2), (2049, 4), (9999, 16)]
)
def test_it_keeps_evenly_spaced_rows_and_the_last_and_the_mean_of_all(count, stride):
    chronicle = filled(range(count))
    assert chronicle.times == sorted({*range(0, count, stride), count - 1})
    assert chronicle.rows == [{"double": 2 * time} for time in chronicle.times]
    assert chronicle.mean("double") == count - 1


@pytest.mark.parametrize("pause", [0, 1025, 1026, 2051])
def test_it_goes_on_from_plain_data(pause):
    restored = Chronicle(**json.loads(json.dumps(vars(filled(range(pause))))))
    assert filled(range(pause, 2500), restored) == filled(range(2500))


def test_a_figure_that_is_not_finite_is_a_gap_in_its_curve():
    chronicle = Chronicle()
    for time, value in enumerate([-1.5, math.inf, math.nan, -math.inf, 0]):
        chronicle.add(time, {"least": value, "other": 1})
    curves = chronicle.curves("Title", "error", {"least": "best"})
    assert (curves.x_name, curves.y_name, curves.x) == ("generation", "error", [0, 1, 2, 3, 4])
    assert curves.series == {"best": [-1.5, None, None, None, 0]}
