"""Holland's adaptive systems: classifiers beside xcsf, the mouse, Echo and the bandit."""

import time

import click
import numpy as np
from harness import import_or_skip

import pushgp

SEEDS, RULES = range(100, 120), 400


@click.group()
def main():
    pass


def figures_of(system, **options):
    return [pushgp.simulate(system, seed=seed, **options).figures for seed in SEEDS]


def spread(values):
    return f"mean {np.mean(values):.3f}, least {np.min(values):.3f}"


@main.command()
def xcsf():
    """Trials a second with 400 rules. xcsf runs XCS, a later algorithm, based on accuracy."""
    peer = import_or_skip("xcsf")
    for address_bits, trials in ((2, 20_000), (3, 50_000)):
        bits = address_bits + 2**address_bits
        cases = (np.arange(2**bits)[:, None] >> np.arange(bits)[::-1] & 1).astype(float)
        addresses = cases[:, :address_bits] @ 2 ** np.arange(address_bits)[::-1]
        answers = cases[np.arange(len(cases)), address_bits + addresses.astype(int)].astype(int)
        rows = []
        for seed in SEEDS[:5]:
            ours = pushgp.simulate(
                "classifier", environment=f"multiplexer-{bits}", steps=trials, size=RULES, seed=seed
            )
            theirs = run_xcsf(peer, cases, answers, trials, seed)
            rows.append([trials / ours.seconds, ours.figures["accuracy"], *theirs])
        our_rate, our_accuracy, rate, accuracy = np.median(rows, axis=0)
        click.echo(
            f"multiplexer-{bits}, {trials:,} trials: pushgp {our_rate:,.0f}/s, {our_accuracy:.1%}; "
            f"xcsf {rate:,.0f}/s, {accuracy:.1%}; {our_rate / rate:.0f}x"
        )


def run_xcsf(peer, cases, answers, trials, seed):
    xcs = peer.XCS(
        **{"x_dim": cases.shape[1], "y_dim": 1, "n_actions": 2, "pop_size": RULES},
        **{"omp_num_threads": 1, "random_state": seed, "pop_init": False, "set_subsumption": True},
        **{"beta": 0.2, "ea": {"theta_ea": 25, "subsumption": True}, "action": {"type": "integer"}},
        condition={"type": "ternary", "args": {"bits": 1, "p_dontcare": 0.33}},
        prediction={"type": "constant"},
    )
    generator = np.random.default_rng(seed)
    draws = generator.integers(0, [len(cases), 2], (trials, 2)).tolist()
    began = time.perf_counter()
    for case, action in draws:
        xcs.fit(cases[case], action, float(action == answers[case]))
    rate = trials / (time.perf_counter() - began)
    return rate, np.mean(xcs.predict(cases).argmax(axis=1) == answers)


@main.command()
def learning():
    """Over 20 seeds, with the defaults."""
    for name in ("multiplexer-6", "multiplexer-11"):
        accuracies = [figures["accuracy"] for figures in figures_of("classifier", environment=name)]
        click.echo(f"{name}: {spread(accuracies)}")
    walks = [f["steps_per_episode"] for f in figures_of("classifier", environment="chain")]
    click.echo(f"chain: {sum(steps < 8.5 for steps in walks)} of 20 take the shortest way")
    mice = figures_of("autonomouse")
    for name in mice[0]:
        tasks = {task: [mouse[name][task] for mouse in mice] for task in ("play", "hide")}
        passed = sum(min(mouse[name].values()) >= 0.8 for mouse in mice)
        shares = "; ".join(f"{task} {spread(shares)}" for task, shares in tasks.items())
        click.echo(f"{name}: {shares}; {passed} of 20 reach 80% at both")


@main.command()
def echo():
    """Ten thousand steps of each built-in world."""
    for world in ("meadow", "ants"):
        run = pushgp.simulate("echo", world=world, steps=10_000)
        counts = [sum(row.values()) for row in run.simulation.chronicle.rows]
        click.echo(
            f"{world}: {run.seconds:.1f} s; {run.figures['mean_agents']:,.0f} agents on average, "
            f"{min(counts):,} at least; {run.figures['populations']}"
        )


@main.command()
def bandit():
    """Losses over 10,000 runs."""
    for means in ((2.5, 2), (2.5, 2, 2, 1.5)):
        run = pushgp.simulate("bandit", means=means, runs=10_000)
        for row in run.simulation.rows[2::2]:
            click.echo(f"{means}: " + ", ".join(f"{name} {n:.4g}" for name, n in row.items()))


if __name__ == "__main__":
    main()
