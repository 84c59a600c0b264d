"""A default hierarchy: one general rule, and an exception that outbids it only where it is wrong.

The right answer to two bits is 0, unless both are 1. Two rules do the work of four.
"""

from itertools import cycle, islice

import pushgp

DEFAULT, EXCEPTION = "##/0", "11/1"


def accuracy(rules):
    system = pushgp.ClassifierSystem(rules, actions=2, specificity=0.9, noise=0.1)
    right = []
    for message in islice(cycle(["00", "01", "10", "11"]), 4000):
        system.step(message)
        right.append(system.action == (message == "11"))
        system.reward(float(right[-1]) / 4)
        system.forget()
    print(f"{system}\nRight: {sum(right[-400:]) / 400:.0%}\n")
    return sum(right[-400:]) / 400


alone, together = accuracy([DEFAULT]), accuracy([DEFAULT, EXCEPTION])
