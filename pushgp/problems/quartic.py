"""x⁴ + x³ + x² + x, at 20 points from -1 to 1 (Koza 1992)."""

from pushgp.problems.cases import Problem

problem = Problem(
    [([x], [x**4 + x**3 + x**2 + x]) for x in (2 * i / 19 - 1 for i in range(20))],
    instructions=["float_add", "float_sub", "float_mult", "float_div", "float_dup", "float_swap"],
    constants=[1.0],
)
