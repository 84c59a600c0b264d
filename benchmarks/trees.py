"""Whole generations of tree GP, beside DEAP with like settings, on one thread."""

import statistics

import click
import deap_peer

import pushgp

SETTINGS = {
    **dict.fromkeys(("point_mutation", "insertion", "deletion", "shorter_share", "parsimony"), 0),
    **{"crossover": 0.9, "subtree_mutation": 0.1, "selection": "tournament", "tournament_size": 7},
    **{"initial_depths": (2, 5), "max_depth": 17, "max_size": 300},
    **{"sampling": "all", "patience": None, "subroutines": (), "lineage": False},
}
POPULATIONS = {"multiplexer-11": 4000, "parity-5": 4000, "santa-fe": 500}  # Koza's


def run_pushgp(problem, population_size, generations, seed):
    sizes = []
    run = pushgp.evolve(
        problem,
        seed=seed,
        settings=SETTINGS,
        population_size=population_size,
        max_generations=generations,
        listener=lambda generation, _: sizes.append(generation.population.genomes.lengths.mean()),
    )
    return run.evaluations, statistics.mean(sizes), run.seconds


@click.command(help=__doc__)
@click.argument("problems", nargs=-1, type=click.Choice(list(POPULATIONS)))
@click.option("--generations", default=51)
@click.option("--seeds", default=3)
def main(problems, generations, seeds):
    click.echo("problem         individuals a second (mean size)")
    for name in problems or POPULATIONS:
        size = POPULATIONS[name]
        problem, ours, theirs = pushgp.find_problem(name), [], []
        for seed in range(seeds):
            ours.append(run_pushgp(problem, size, generations, seed))
            theirs.append(deap_peer.run(problem, SETTINGS, size, ours[-1][0] // size, seed))
        line, rates = f"{name:15}", []
        for label, runs in (("pushgp", ours), ("DEAP", theirs)):
            counts, sizes, seconds = zip(*runs, strict=True)
            rates.append(sum(counts) / sum(seconds))
            line += f" {label} {rates[-1]:>9,.0f} ({statistics.mean(sizes):3.0f})"
        click.echo(f"{line}  {rates[0] / rates[1]:.0f}x")


if __name__ == "__main__":
    main()
