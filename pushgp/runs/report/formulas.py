"""A regression's front, formula, fit and residuals."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from markupsafe import Markup
from sympy.printing.mathml import mathml

from pushgp.push.batches import evaluate_formulas
from pushgp.push.trees import Tree
from pushgp.regression.symbols import to_sympy
from pushgp.runs.report.charts import Chart, thinned
from pushgp.runs.saved import SavedRun


def typeset(formula: Tree) -> Markup:
    """MathML, which browsers draw by themselves. The printer escapes the symbols' names."""
    return Markup(mathml(to_sympy(formula), printer="presentation"))


def regression_charts(run: SavedRun, formula: Tree) -> Iterator[Chart]:
    assert run.result is not None
    front = pd.DataFrame(run.result["front"])
    chart = Chart("front", "The front. The chosen formula is ringed.", front, "size", "RMSE")
    chart.axes.step(front["size"], front["rmse"], "o-", where="post", ms=4)
    chosen = front.iloc[run.result["index"]]
    chart.axes.plot(chosen["size"], chosen["rmse"], "o", ms=12, mfc="none", color="#c0392b")
    chart.spread_errors(front["rmse"])
    yield chart

    data, target = run.data, str(run.result["target"])
    rows = thinned(pd.DataFrame({"observed": data["target"], "kept_back": data["is_test"]}))
    rows = rows.assign(predicted=evaluate_formulas([formula], data["inputs"][rows.index])[0])
    rows = rows.assign(residual=rows["observed"] - rows["predicted"])
    some = f" {len(rows):,} of the rows are shown." if len(rows) < len(data["target"]) else ""
    ends = np.array([rows["observed"].min(), rows["observed"].max()])
    for name, y, caption, guide in (
        ("fit", "observed", "The fit.", ends),
        ("residuals", "residual", "Residuals: observed less predicted.", 0 * ends),
    ):
        chart = Chart(name, caption + some, rows, f"predicted {target}", f"{y} {target}")
        chart.axes.plot(ends, guide, color="#999999", lw=1)
        for kept_back, part in rows.groupby("kept_back"):
            label = "kept back" if kept_back else "searched"
            chart.axes.plot(part["predicted"], part[y], ".", ms=5, alpha=0.7, label=label)
        chart.axes.legend(frameon=False)
        yield chart
