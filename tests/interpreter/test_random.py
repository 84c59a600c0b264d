import numpy as np
import pytest

from pushgp import Interpreter

CODE = f"(0 (0 () (0)) {'0 ' * 17})"


@pytest.mark.parametrize(("n", "rate"), [(0, 1), (1, 1), (-1, 1), (2, 0.5), (-5, 0.2), (20, 0.05)])
def test_code_perturb_changes_one_atom_in_n_and_keeps_the_shape(n, rate):
    execute, changed = Interpreter(atoms="(1)").execute, []
    for seed in range(300):
        (code,) = execute("(code_perturb)", stacks={"code": [CODE], "integer": [n]}, seed=seed)[
            "code"
        ]
        assert str(code).replace("1", "0") == CODE.replace(" )", ")")
        changed.append([digit == "1" for digit in str(code) if digit.isdigit()])
    spread = (rate * (1 - rate) / 300) ** 0.5
    assert np.mean(changed) == pytest.approx(rate, abs=spread)
    assert np.mean(changed, axis=0) == pytest.approx(rate, abs=4 * spread)
