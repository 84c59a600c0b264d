import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pushgp import simulate
from pushgp.errors import InputError
from pushgp.holland.echo import Echo
from pushgp.holland.echo_worlds import combat_score, spell_genome

CALM = {"rows": 1, "columns": 1, "maintenance": 0, "death": 0, "sites": [{}]}
TAGS = {"offense": "a", "defense": "b"}


def world_of(*species, **laws):
    return CALM | {"species": {f"s{n}": {"count": 1} | s for n, s in enumerate(species)}} | laws


def after(steps, *species, reservoirs=None, **laws):
    echo = Echo(world=world_of(*species, **laws))
    if reservoirs:
        echo.agents["reservoir"] = reservoirs
    for _ in range(steps):
        echo.advance()
    return echo


def events(echo):
    return {name: count for name, count in echo.findings().figures["events"].items() if count}


def test_the_books_combat_score():
    assert combat_score("aab", "aaaad") == 8


@settings(max_examples=30)
@given(*[st.text("abcd", min_size=1, max_size=32)] * 2)
def test_a_score_is_summed_letter_by_letter(offense, defense):
    table = {"a": "4022", "b": "0422", "c": "2240", "d": "1104"}
    pairs = zip(offense, defense, strict=False)
    assert combat_score(offense, defense) == sum(int(table[o]["abcd".index(d)]) for o, d in pairs)


@pytest.mark.parametrize("attacker", [0, 1])
def test_the_winner_takes_all_whoever_starts_the_fight(attacker):
    pair = [{"offense": "bb", "defense": "ddd"}, {"offense": "cc", "defense": "bb"}]
    pair[attacker]["combat"] = ""
    echo = after(1, *pair, reservoirs=[[1, 0, 0, 0], [5, 0, 0, 1]])
    assert echo.agents["kind"].tolist() == [0]
    assert echo.agents["reservoir"].tolist() == [[6, 2, 2, 1]]


@pytest.mark.parametrize(("condition", "combats"), [("a", 1), ("aad", 1), ("aada", 0), ("ab", 0)])
def test_a_condition_is_a_prefix_and_a_tie_kills_neither(condition, combats):
    one = {"offense": "aad", "defense": "b", "combat": condition}
    echo = after(1, one, {"offense": "aad", "defense": "b"})
    assert (events(echo).get("combats", 0), len(echo.agents)) == (combats, 2)


@pytest.mark.parametrize(
    ("condition", "reservoirs"),
    [("a", [[0, 0, 1, 6], [0, 0, 4, 1]]), ("b", [[0, 0, 5, 0], [0, 0, 0, 7]])],
)
def test_trade_is_of_the_excess_and_needs_both(condition, reservoirs):
    pair = TAGS | {"trade": "a", "offers": "c"}, TAGS | {"trade": condition, "offers": "d"}
    echo = after(1, *pair, reservoirs=[[0, 0, 5, 0], [0, 0, 0, 7]])
    assert echo.agents["reservoir"].tolist() == reservoirs


def test_mates_exchange_the_tails_of_a_chromosome():
    pair = [{"offense": tag, "defense": "a", "mate": ""} for tag in ("bb", "ccdd")]
    echo = after(0, *pair, recombination=1)
    echo.agents["reservoir"], seen = 0, set()
    for _ in range(60):
        echo.advance()
        seen.add(tuple(spell_genome(genome).split()[0] for genome in echo.agents["genome"]))
    assert seen == {("offense=bb", "offense=ccdd"), ("offense=bcdd", "offense=cb")}


def test_an_agent_copies_itself_once_it_has_the_letters():
    species = {"offense": "aaaa", "defense": "aa", "uptake": "a"}
    sites = [{"production": {"a": 9, "b": 9}, "capacity": 12}]
    echo = after(1, species, sites=sites)
    assert echo.agents["reservoir"].tolist() == [[5, 0, 0, 0]]  # half its body, and a bite
    assert echo.held["sites"] == [12, 12, 0, 0]
    echo.advance()
    assert echo.agents["reservoir"][:, 0].tolist() == [1, 0]
    assert events(echo) == {"births": 1}


def test_a_hungry_agent_moves_to_a_neighbouring_site():
    echo = after(1, TAGS | {"at": [[0, 0]], "count": 60}, rows=3, columns=4)
    assert set(echo.agents["site"].tolist()) == {1, 3, 4, 8}


def test_an_agent_that_cannot_pay_dies_and_the_run_ends():
    result = simulate("echo", world=world_of({"offense": "aa", "defense": "aa"}, maintenance=1))
    assert (result.steps, result.stop_reason, result.figures["agents"]) == (3, "ended", 0)
    assert result.figures["held"]["sites"] == [4, 0, 0, 0]
    assert result.figures["ledger"]["maintenance"] == [-2, 0, 0, 0]


def test_the_population_is_bounded():
    echo = after(20, TAGS, sites=[{"production": {"a": 99, "b": 99}}], most_agents=7)
    assert len(echo.agents) == 7


@pytest.mark.parametrize(("seed", "tag"), [(0, "ab"), (1, "abcdb"), (2, "abcd" * 8)])
def test_the_ledger_balances_at_every_step(seed, tag):
    grazer = {"offense": tag, "defense": "cd", "mating": "bcd", "mate": "", "count": 30}
    grazer |= {"trade": "a", "offers": "c"}
    hunter = grazer | {"offense": "cdd", "defense": tag, "combat": "ab", "count": 4}
    sites = [{"production": dict.fromkeys("abcd", 40), "capacity": 50}]
    laws = {"mutation": 0.5, "recombination": 0.5, "maintenance": 0.3, "death": 0.03}
    echo = Echo(seed, world=world_of(grazer, hunter, rows=2, columns=2, sites=sites), **laws)
    for _ in range(150):
        echo.advance()
        given, held = (np.sum(list(parts.values()), axis=0) for parts in (echo.ledger, echo.held))
        assert given.tolist() == held.tolist()
        assert echo.agents["reservoir"].min() >= 0
    assert len(events(echo)) == 7
    tree = echo.genealogy()
    texts = [spell_genome(genome) for genome in echo.agents["genome"]]
    assert texts == [tree.texts[taxon] for taxon in echo.agents["taxon"]]
    assert len(set(texts)) == len(echo.abundances())
    assert (tree.parents < np.arange(len(tree.parents))).all()
    letters = "".join(word.partition("=")[2] for text in texts for word in text.split())
    assert echo.held["chromosomes"] == [letters.count(letter) for letter in "abcd"]


def test_ants_flies_and_caterpillars_live_together():
    figures = simulate("echo", steps=300).figures
    assert all(figures["populations"][name] for name in ("ant", "fly", "caterpillar"))
    assert figures["events"]["kills"] > 0 < figures["events"]["trades"]


@pytest.mark.parametrize(
    ("world", "message"),
    [
        (world_of(), "from 1 to 1,000 tables"),
        (world_of({"offense": "a"}), "species.s0 needs a tag, such as defense"),
        (world_of(TAGS | {"combat": "abe"}), "species.s0: combat: letter 3 is 'e'"),
        (world_of(TAGS | {"offense": "a" * 33}), "species.s0: offense must be from 1 to 32"),
        (world_of(TAGS | {"offense": 1}), "species.s0: offense must be"),
        (world_of(TAGS | {"ofense": "a"}), "species.s0: unknown key .* 'offense'"),
        (world_of(TAGS | {"trade": "a"}), "species.s0: trade and offers go together"),
        (world_of(TAGS | {"count": -1}), "species.s0: count must be"),
        (world_of(TAGS | {"count": 0}), "the number of founders"),
        (world_of(TAGS | {"at": [0, 0]}), "species.s0: at is a list"),
        (world_of(TAGS | {"at": [[0, 1]]}), "species.s0: a column of at"),
        (CALM | {"species": {"\x1b[2J": TAGS}}, r"'\\x1b\[2J' has an unprintable"),
        (world_of(TAGS, sites=[]), "at least one"),
        (world_of(TAGS, sites=[{}, {"production": {"a": 1.5}}]), "sites 2: production.a must"),
        (world_of(TAGS, sites=[{"production": 3}]), "sites 1: production must be a table"),
        (world_of(TAGS, sites=[{"capacity": 10**30}]), "sites 1: capacity must"),
        (world_of(TAGS, scores=[[1] * 4] * 3), "four rows of four"),
        (world_of(TAGS, rows="4"), "rows must be"),
    ],
)
def test_bad_worlds_are_refused_with_their_place(world, message):
    with pytest.raises(InputError, match=message):
        Echo(world=world)
