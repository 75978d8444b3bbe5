"""The compiler against a plain reading of the manual, and the numbering of states."""

import numpy as np
import pytest

from engine.errors import InputError
from engine.mdp import compiler
from engine.mdp.space import StateSpace
from tests.engine.mdp.plain_rules import PlainRules, merged
from tests.engine.worlds import make, random_world


@pytest.mark.parametrize("seeds", [range(first, first + 50) for first in range(0, 300, 50)])
def test_every_pair_has_the_outcomes_that_the_manual_gives(seeds):
    for world in map(random_world, seeds):
        mdp, plain = compiler.compile_world(world), PlainRules(world)
        for cell in np.ndindex(world.shape):
            for a, action in enumerate(world.rules.actions):
                s, expected = mdp.space.state(cell), plain.outcomes(cell, action)
                found = merged((chance, mdp.space.position(to), reward) for chance, to, reward in mdp.outcomes(s, a))
                assert found == pytest.approx(expected)
                mean = sum(chance * reward for (_, reward), chance in expected.items())
                assert mdp.model.mean_reward[s * mdp.model.actions + a] == pytest.approx(mean)


def test_too_many_outcomes_are_refused(monkeypatch):
    monkeypatch.setattr(compiler, "MAX_OUTCOMES", 23)
    with pytest.raises(InputError, match="has 24 outcomes and the limit is 23"):
        compiler.compile_world(make(["S.G"], slip=0.1))


def test_a_state_is_a_cell_in_a_layer():
    space = StateSpace((2, 3), layers=4)
    states = np.arange(space.end + 1)
    assert [space.state(cell, layer) for layer in range(4) for cell in np.ndindex(2, 3)] == list(range(24))
    assert [space.position(state) for state in states] == [*np.ndindex(2, 3)] * 4 + [None]
    assert space.positions(states).T.tolist() == [list(space.position(state) or (-1, -1)) for state in states]
    assert space.grid(states, 2).tolist() == [[12, 13, 14], [15, 16, 17]]
    assert space.by_state(space.grid(states), at_end=-1).tolist() == [*range(6)] * 4 + [-1]
