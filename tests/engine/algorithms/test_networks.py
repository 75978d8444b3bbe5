"""The network and policy methods: their gradients, their own mechanisms, and how well they learn."""

import copy
from typing import NamedTuple

import numpy as np
import pytest
from scipy.special import log_softmax, logsumexp, softmax

from engine.algorithms.approximation.learner import ACTOR, CRITIC
from engine.algorithms.approximation.network import Networks
from engine.algorithms.core.records import Tick, newest
from engine.algorithms.policy.soft_optimum import SoftTarget
from engine.errors import InputError
from engine.exact.judging import NEAR_OPTIMAL
from engine.exact.solver import evaluate, solve
from engine.files.examples import example
from engine.mdp.bellman import action_values
from engine.mdp.compiler import compile_world
from engine.runs.run import Run
from engine.world import edits
from engine.world.rules import MOVES
from engine.world.world import Cell
from tests.benchmarks.network_quality import FIRST_FRESH_WORLD, NAMES, ZHAO, slippery_world, trial
from tests.engine.worlds import make, random_world

SMALL = make(["S.H", "X.G"], slip=0.2, floor=-0.1)
WITH_STAY = make(["S.X", "..G"], actions=(*MOVES[:4], "stay"), goal_ends=False, boundary=-1)
CRITIC_UPDATES = (Tick.LEARN, Tick.REPLAY, Tick.RETURN)
both_inputs = pytest.mark.parametrize("inputs", ["one-hot", "coordinates"])


def outputs(networks, which, cell):
    """The network, written again."""
    z = networks.input_value[cell] @ networks.first[which, networks.input_index[cell]]
    return networks.scales[which] * (networks.second[which] @ (z / (1 + abs(z))))[: networks.widths[which]]


def next_tick_that(run, *did):
    """Gives the networks as they were before it, and the newest record."""
    for _ in range(1000):
        before = copy.deepcopy(run.state.own.networks)
        run.advance("ticks")
        if run.state.clock[0]["last_tick"] in did:
            return before, run.algorithm.last_update(run.task, run.state).record
    raise AssertionError(f"no tick did {did}")


def warmed_up(name, world=SMALL, **settings):
    run = Run(world, name, {"hidden": 5, **settings}, seed=3)
    run.advance("steps", 600)
    return run


class Step(NamedTuple):
    """A change of network `changed`, by a gradient taken at network `source`."""

    before: Networks
    after: Networks
    cell: int
    changed: int
    source: int

    def assert_climbs(self, objective):
        """It points along the finite differences of an objective, which is a function of the cell's outputs."""
        step, gradient = [], []
        for old, new in (self.before.first, self.after.first), (self.before.second, self.after.second):
            step.extend((new[self.changed] - old[self.changed]).ravel())
            weights = old[self.source]
            for index in np.ndindex(weights.shape):
                kept, sides = weights[index], []
                for nudge in 1e-8, -1e-8:
                    weights[index] = kept + nudge
                    sides.append(objective(outputs(self.before, self.source, self.cell)))
                weights[index] = kept
                gradient.append(sides[0] - sides[1])
        assert step / np.linalg.norm(step) == pytest.approx(gradient / np.linalg.norm(gradient), abs=1e-4)


def own_copy(run, shared):
    return 2 * (int(run.state.clock[0]["actor"]) + 1) + shared if run.algorithm.name == "a3c" else shared


@both_inputs
@pytest.mark.parametrize("name", NAMES)
def test_a_critic_descends_its_squared_error(name, inputs):
    run = warmed_up(name, inputs=inputs)
    for _ in range(5):
        before, record = next_tick_that(run, *CRITIC_UPDATES)
        column = 0 if (run.algorithm.wording.entry == "v") else record["a"]
        for which in (CRITIC, 2) if name == "sac" else (CRITIC,):
            source = own_copy(run, which)
            step = Step(before, run.state.own.networks, record["s"], which, source)
            step.assert_climbs(lambda values, at=column, target=record["target"]: -((target - values[at]) ** 2))


@both_inputs
@pytest.mark.parametrize("name", ["reinforce", "actor-critic", "a2c", "a3c"])
def test_a_softmax_actor_climbs_advantage_times_log_chance_plus_entropy(name, inputs):
    run = warmed_up(name, inputs=inputs, entropy=0.7)
    for _ in range(5):
        before, record = next_tick_that(run, Tick.ACTOR)
        advantage = (record["target"] - record["baseline"]) / np.sqrt(run.state.own.networks.advantages[0].mean_square)

        def objective(logits, advantage=advantage, action=record["a"]):
            return advantage * log_softmax(logits)[action] - 0.7 * softmax(logits) @ log_softmax(logits)

        Step(before, run.state.own.networks, record["s"], ACTOR, own_copy(run, ACTOR)).assert_climbs(objective)
        assert record["old"] == pytest.approx(softmax(outputs(before, ACTOR, record["s"]))[record["a"]])


@both_inputs
def test_sacs_actor_climbs_the_soft_value(inputs):
    run = warmed_up("sac", inputs=inputs, temperature=0.2)
    for _ in range(5):
        before, record = next_tick_that(run, Tick.ACTOR)
        q = np.minimum(outputs(before, CRITIC, record["s"]), outputs(before, 2, record["s"]))

        def soft_value(logits, q=q):
            return softmax(logits) @ (q - 0.2 * log_softmax(logits))

        Step(before, run.state.own.networks, record["s"], ACTOR, ACTOR).assert_climbs(soft_value)
        assert record["baseline"] == pytest.approx(soft_value(outputs(before, ACTOR, record["s"])))


def move_chances(x, y, actions):
    named = {"right": max(x, 0), "left": max(-x, 0), "down": max(y, 0), "up": max(-y, 0), "stay": 1 - abs(x) - abs(y)}
    chances = np.array([named[action] for action in actions])
    return chances + (1 - chances.sum()) / len(actions)


@both_inputs
@pytest.mark.parametrize("world", [SMALL, WITH_STAY])
def test_ddpgs_actor_climbs_the_critics_value_of_its_steering(world, inputs):
    run = warmed_up("ddpg", world, inputs=inputs, smoothing=0)
    for _ in range(5):
        before, record = next_tick_that(run, Tick.ACTOR)
        q = outputs(before, CRITIC, record["s"])
        Step(before, run.state.own.networks, record["s"], ACTOR, ACTOR).assert_climbs(
            lambda z, q=q: move_chances(*z / (1 + abs(z).sum()), world.rules.actions) @ q
        )


@pytest.mark.parametrize("world", [SMALL, WITH_STAY, make(["H.S.G"], actions=("left", "right"))])
def test_ddpg_moves_as_its_vector_says(world):
    run = warmed_up("ddpg", world)
    run.change(run.mdp, {**run.task.settings, "actor_alpha": 0.0, "epsilon": 0.0}, 0)
    tables, before = run.tables(), run.state.visits.copy()
    run.advance("steps", 100_000)
    taken = run.state.visits - before
    assert abs(tables.steering).sum(axis=1).max() <= 1 and abs(tables.steering).max() > 0.2
    for cell in run.mdp.model.acting:
        chances = move_chances(*tables.steering[cell], world.rules.actions)
        assert tables.policy[cell] == pytest.approx(chances) and tables.greedy_by[cell].argmax() == chances.argmax()
        assert taken[cell] / taken[cell].sum() == pytest.approx(chances, abs=2 / np.sqrt(taken[cell].sum()))


@pytest.mark.parametrize(
    ("actions", "message"), [(MOVES, "cannot choose up-right"), (("up", "down", "left"), "add right")]
)
def test_ddpg_refuses_actions_that_it_cannot_express(actions, message):
    with pytest.raises(InputError, match=message):
        Run(make(["S.G"], actions=actions), "ddpg")


@pytest.mark.parametrize("name", NAMES)
def test_a_world_past_the_limit_is_refused(name):
    assert not Run(make(["." * 50] * 50), name).tables().q.any()
    with pytest.raises(InputError, match=r"at most 2,500 cells, .* and this one has 2,550"):
        Run(make(["." * 50] * 51), name)


def test_dqns_targets_come_from_a_copy_renewed_on_time():
    run = warmed_up("dqn", WITH_STAY, target_period=7)
    next_tick_that(run, Tick.SYNC)
    frozen = run.tables().values
    for _ in range(7 * run.task.settings["replay"]):
        _, record = next_tick_that(run, Tick.REPLAY)
        assert record["bootstrap"] == frozen[record["s_next"]]
    run.advance("ticks")
    assert run.state.clock[0]["last_tick"] == Tick.SYNC and run.count("steps") % 7 == 0
    assert (run.tables().values != frozen).any()


def test_dqn_without_replay_or_a_target_network_learns_from_the_newest_move():
    run = warmed_up("dqn", WITH_STAY, replay=0, target_period=0)
    for _ in range(150):
        values, ticks = run.tables().values, run.count("ticks")
        run.advance("steps")
        record, (made,) = (
            run.algorithm.last_update(run.task, run.state).record,
            newest(run.state.moves, run.count("steps"), 1),
        )
        assert run.count("ticks") == ticks + 2 and record["kind"] == Tick.LEARN
        assert (record["s"], record["a"]) == (made["s"], made["a"])
        assert record["bootstrap"] == values[made["s_next"]]


def test_a_target_network_that_is_switched_on_starts_from_what_was_learned():
    run = warmed_up("dqn", WITH_STAY, target_period=0)
    run.change(run.mdp, {**run.task.settings, "target_period": 1000}, 3)
    values = run.tables().values
    _, record = next_tick_that(run, Tick.REPLAY)
    assert record["bootstrap"] == values[record["s_next"]] != 0


def test_a_step_of_alpha_goes_about_that_share_of_the_way():
    run = Run(example(ZHAO).world, "a2c", {"alpha": 0.1})
    run.advance("steps", 500)
    updates = newest(run.state.updates, int(run.state.clock[0]["updates"]))
    learned = updates[updates["kind"] == Tick.LEARN]
    assert (learned["new"] - learned["old"]) / (learned["target"] - learned["old"]) == pytest.approx(0.1, rel=0.1)


def test_coordinates_generalise_and_one_hot_cells_do_not():
    changed = {}
    for inputs in "one-hot", "coordinates":
        run = Run(make(["S...."] * 5, floor=1), "dqn", {"inputs": inputs})
        run.advance("steps")
        changed[inputs] = np.count_nonzero(run.tables().q.any(axis=1))
    assert changed == {"one-hot": 1, "coordinates": 25}


def test_reinforce_learns_from_each_visits_return_and_can_do_without_a_baseline():
    for baseline in True, False:
        run = warmed_up("reinforce", WITH_STAY, baseline=baseline, episode_length=10)
        run.advance("episodes")
        rewards = newest(run.state.moves, run.count("steps"), 10)["r"]
        updates = newest(run.state.updates, int(run.state.clock[0]["updates"]), 15)
        actor, critic = updates[updates["kind"] == Tick.ACTOR][::-1], updates[updates["kind"] == Tick.RETURN][::-1]
        assert actor["target"] == pytest.approx([rewards[t:] @ 0.9 ** np.arange(10 - t) for t in range(5)])
        assert (actor["baseline"] == critic["old"] * baseline).all() and critic["old"].all()


def test_a3cs_actors_take_turns_in_episodes_of_their_own_with_stale_copies():
    run = warmed_up("a3c", WITH_STAY, actors=3)
    moves = newest(run.state.moves, run.count("steps"))
    for actor in range(3):
        own = moves[moves["actor"] == actor]
        assert len(own) > 20 and ((own["s_next"][:-1] == own["s"][1:]) | own["truncated"][:-1]).all()
    next_tick_that(run, Tick.SYNC)
    weights = run.state.own.networks.second
    fresh = [np.array_equal(weights[ACTOR], weights[2 * (actor + 1) + ACTOR]) for actor in range(3)]
    assert fresh == [actor == run.state.clock[0]["actor"] for actor in range(3)]


def test_a3cs_waiting_actors_leave_cells_that_are_painted_over():
    run = warmed_up("a3c", make(["S...", "...."]), actors=8)
    run.change(edits.paint(run.world, "map", np.arange(8).reshape(2, 4) >= 4, Cell.WALL), run.task.settings, 3)
    run.advance("steps", 100)
    assert (newest(run.state.moves, run.count("steps"), 100)["s"] < 4).all()


@pytest.mark.parametrize("seed", range(12))
def test_the_soft_optimum_solves_the_soft_bellman_equation(seed):
    mdp, temperature = compile_world(random_world(seed)), (0.003, 0.3, 5)[seed % 3]
    values, q = SoftTarget(temperature=temperature).tables(mdp)
    assert q == pytest.approx(action_values(mdp.model, values))
    assert values == pytest.approx(temperature * logsumexp(q / temperature, axis=1) * mdp.model.can_act, abs=1e-5)


@pytest.mark.parametrize(
    ("row", "temperature", "value"),
    [
        ("SG", 1.0, np.log(np.exp(-1) / (1 - np.exp(-1)))),  # exp v = exp(-1) + exp(-1 + v)
        ("S", 1.0, -np.inf),
        ("S", 2.0, np.inf),  # τ ln 2 outweighs the step's cost
        ("S..G", 2.0, np.inf),
    ],
)
def test_the_soft_optimum_at_gamma_1(row, temperature, value):
    mdp = compile_world(make([row], gamma=1, floor=-1, goal=-1, actions=("left", "right")))
    assert SoftTarget(temperature=temperature).tables(mdp)[0][0] == pytest.approx(value)


def test_sac_converges_to_the_soft_optimum_and_not_to_the_plain_one():
    run = Run(example(ZHAO).world, "sac", {"temperature": 1})
    run.advance_until(run.usual_end())
    soft, _ = run.algorithm.target(run.task, run.state).tables(run.mdp)
    assert run.tables().values == pytest.approx(soft, rel=0.01)
    assert (soft - solve(run.mdp).values)[:25].min() > 4


@pytest.mark.parametrize("name", NAMES)
def test_extreme_settings_and_rewards_leave_the_numbers_finite(name):
    world = make(["S.C.", "...G"], gamma=1, floor=-1e9, cliff=1e9)
    highest = {each.name: each.high for each in Run(world, name).algorithm.settings if "alpha" in each.name}
    run = Run(world, name, {**highest, "inputs": "coordinates", "hidden": 2})
    run.advance("steps", 50_000)
    tables = run.tables()
    assert np.isfinite(tables.q).all() and tables.policy.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("name", NAMES)
def test_the_defaults_learn_a_near_optimal_policy(name):
    """A slice of tests/benchmarks/network_quality.py."""
    zhao = compile_world(example(ZHAO).world)
    generated = [compile_world(slippery_world(FIRST_FRESH_WORLD + index)) for index in range(5)]
    assert all(trial(zhao, name, seed)[0] <= NEAR_OPTIMAL for seed in range(2))
    assert sum(trial(mdp, name, 0)[0] <= NEAR_OPTIMAL for mdp in generated) >= 4


def test_dqn_can_learn_from_one_stored_episode_alone():
    run = Run(WITH_STAY, "dqn", {"stored_episode": 50})
    run.advance("steps", 49)
    assert run.clock.updates == 0
    run.advance("steps")
    stored = run.algorithm.trail(run.state)[0]
    run.advance("steps", 500)
    assert stored["t"].tolist() == list(range(50)) and np.array_equal(run.state.own.memory, stored)
    assert run.clock.updates == 4 * 501


def test_the_off_policy_critic_learns_the_actors_values_and_not_the_behaviours():
    run = Run(WITH_STAY, "off-policy-actor-critic", {"epsilon": 1.0})
    run.advance("steps", 100_000)
    tables = run.tables()
    assert abs(tables.values - evaluate(run.mdp, tables.policy).values).max() < 0.3
    assert (tables.values - evaluate(run.mdp, run.mdp.uniform_policy()).values)[:-1].min() > 5
    run.advance("ticks", 2)
    record = run.algorithm.last_update(run.task, run.state).record
    assert record.kind == Tick.ACTOR and record.ratio == pytest.approx(tables.policy[record.s, record.a] * 5)
