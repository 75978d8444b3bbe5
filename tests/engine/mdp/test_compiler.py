"""The compiler against a plain reading of the manual, and the numbering of states."""

from itertools import compress

import numpy as np
import pytest

from engine.errors import InputError
from engine.exact.solver import solve
from engine.files.world_file import world_to_data
from engine.files.world_reading import world_from_data
from engine.mdp import compiler
from engine.mdp.space import StateSpace
from engine.world import pairs
from tests.engine.mdp.plain_rules import PlainRules, merged, plain_state
from tests.engine.worlds import make, random_world, rich_data, rich_world


@pytest.mark.parametrize("seeds", [range(first, first + 50) for first in range(0, 300, 50)])
@pytest.mark.parametrize(
    "make_data", [lambda seed: world_to_data(random_world(seed)), rich_data], ids=["plain", "rich"]
)
def test_every_pair_has_the_outcomes_that_the_manual_gives(seeds, make_data):
    for data in map(make_data, seeds):
        world, plain = world_from_data(data).world, PlainRules(data)
        mdp = compiler.compile_world(world)
        states = {plain_state(world, row): row for row in np.flatnonzero(mdp.is_state).tolist()}
        assert set(states) == set(plain.states)
        assert [world.state_number(cell, world.items.holding(taken)) for cell, taken in states] == [*range(len(states))]
        for state, s in states.items():
            allowed = plain.actions(state[0])
            assert list(compress(world.rules.actions, mdp.allowed[s] & mdp.model.can_act[s])) == allowed
            for a, action in enumerate(world.rules.actions):
                expected = plain.outcomes(state, action if action in allowed else allowed[0]) if allowed else {}
                found = merged((chance, plain_state(world, to), reward) for chance, to, reward in mdp.outcomes(s, a))
                assert found == pytest.approx(expected)
                mean = sum(chance * reward for (_, reward), chance in expected.items())
                assert mdp.model.mean_reward[s * mdp.model.actions + a] == pytest.approx(mean)


def test_making_a_pair_its_own_changes_nothing():
    """Except where it leads to a door, or past one that is open for some holdings only."""
    count = 0
    for world in map(rich_world, range(120)):
        mdp = compiler.compile_world(world)
        for cell in map(tuple, np.argwhere(world.must_act & ~world.is_door.any()).tolist()[:3]):
            action = world.actions_at(cell)[0]
            branches = mdp.branches(cell, world.rules.actions.index(action), count % world.items.holdings)
            own = compiler.compile_world(pairs.with_branches(world, cell, action, branches))
            np.testing.assert_allclose(solve(own).values, solve(mdp).values, atol=3e-6)
            count += 1
    assert count > 150


def test_too_many_states_are_refused_with_what_to_remove():
    rows = ["$" * 12 + "." * 88, *["." * 100] * 99]
    with pytest.raises(InputError, match=r"40,960,000 states.*limit is 2,000,000; remove 5 of the coins"):
        compiler.compile_world(make(rows))
    assert compiler.compile_world(make([rows[0].replace("$", ".", 5), *rows[1:]])).space.end == 1_280_000


def test_too_many_outcomes_are_refused(monkeypatch):
    monkeypatch.setattr(compiler, "MAX_OUTCOMES", 23)
    with pytest.raises(InputError, match="has 24 outcomes and the limit is 23"):
        compiler.compile_world(make(["S.G"], slip=0.1))


def test_a_state_is_a_cell_in_a_layer():
    space = StateSpace((2, 3), items=((0, 1), (1, 2)))
    states = np.arange(space.end + 1)
    assert [space.state(cell, layer) for layer in range(4) for cell in np.ndindex(2, 3)] == list(range(24))
    assert [space.position(state) for state in states] == [*np.ndindex(2, 3)] * 4 + [None]
    assert space.positions(states).T.tolist() == [list(space.position(state) or (-1, -1)) for state in states]
    assert space.grid(states, 2).tolist() == [[12, 13, 14], [15, 16, 17]]
    assert space.by_state(space.grid(states), at_end=-1).tolist() == [*range(6)] * 4 + [-1]
