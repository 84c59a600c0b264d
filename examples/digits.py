"""Your own instruction and problem. Try: pushgp evolve examples/digits.py:problem"""

import pushgp


@pushgp.instruction("integer -- integer")
def digit_sum(n):
    return sum(map(int, str(abs(n))))


problem = pushgp.Problem(
    [([n], [n - sum(map(int, str(n)))]) for n in range(0, 5000, 37)],
    extra_instructions=["digit_sum"],
)
