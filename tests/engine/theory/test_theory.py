import numpy as np
import pytest

from engine.errors import Cancelled, InputError
from engine.files.examples import example
from engine.mdp.compiler import compile_world
from engine.runs.run import Run
from engine.theory.affine import affine_effect
from engine.theory.contraction import contraction, random_values
from engine.theory.matrix import IMAGE_SIDE, matrix_form
from engine.world import edits
from tests.engine.worlds import make, random_world


def painted_form(world):
    return matrix_form(compile_world(world), compile_world(world).given_policy())


def values_of(form):
    return form.solution.values[form.cells]


def test_the_matrices_of_zhaos_section_2_6():
    form = painted_form(example("zhao-fig2.5").world)
    assert form.rewards.tolist() == [-0.5, 1, 1, 1]
    assert form.transitions.toarray().tolist() == [[0, 0.5, 0.5, 0], [0, 0, 0, 1], [0, 0, 0, 1], [0, 0, 0, 1]]
    assert form.row(0) == {1: 0.5, 2: 0.5}
    assert form.inverse @ form.rewards == pytest.approx([8.5, 10, 10, 10])
    assert form.inverse[1].tolist() == pytest.approx([0, 1, 0, 9], rel=1e-12, abs=0)
    assert form.note == ""


@pytest.mark.parametrize("gamma", [None, 1])
def test_the_matrices_satisfy_their_equation(gamma):
    inverses = 0
    for seed in range(60):
        world = random_world(seed, gamma=gamma)
        form = painted_form(world)
        chances, values = form.transitions.toarray(), values_of(form)
        assert chances.sum(axis=1) == pytest.approx(1)
        assert np.array_equal(form.image, chances)
        for state, cell in enumerate(form.cells[form.cells != form.mdp.space.end]):
            assert form.state_of(cell) == state == world.state_number(world.position(cell))
        acts = form.mdp.model.can_act[form.cells]
        singular = np.linalg.matrix_rank((np.eye(len(acts)) - world.gamma * chances)[acts][:, acts], 1e-10) < acts.sum()
        assert (form.inverse is None) == singular == form.endless.any()
        if not singular:
            inverses += 1
            assert form.inverse @ form.rewards == pytest.approx(values, abs=1e-6)
            assert form.rewards + world.gamma * chances @ values == pytest.approx(values, abs=1e-6)
    assert inverses > 10


def test_the_inverse_at_gamma_1():
    form = painted_form(example("sb-fig4.1").world)
    assert (form.inverse @ form.rewards)[:4] == pytest.approx([0, -14, -20, -22])
    assert "every episode ends" in form.note
    form = painted_form(make(["S.G#."], gamma=1, floor=-1))
    assert form.endless.tolist() == [False, False, False, True]
    assert form.state_of(3) is None
    assert "from 1 of the states" in form.note and "-∞" in form.note


def test_a_large_matrix_is_summed_into_an_image():
    form = painted_form(make(["." * 41] * 40 + ["G" * 41]))
    assert form.inverse is None
    assert form.image.shape == (IMAGE_SIDE, IMAGE_SIDE)
    assert form.image.sum(axis=1) == pytest.approx(1)
    assert form.image[-1, -1] == 1 and form.image[0, 50] == 0


@pytest.mark.parametrize("gamma", [None, 1])
def test_the_distance_stays_under_its_bound(gamma):
    for seed in range(40):
        mdp = compile_world(random_world(seed, gamma=gamma))
        found = contraction(mdp, 0.0, random_values(mdp, 10), 300)
        assert found.met or len(found.distances) == 301
        assert (found.distances <= found.bounds * (1 + 1e-3)).all()


def test_the_iterates_are_value_iterations():
    world = example("cs188-book").world
    runs = [Run(world, "value-iteration", {"initial_value": value}) for value in (-3, 5)]
    for distance in contraction(runs[0].mdp, -3.0, 5.0, 8).distances:
        assert distance == pytest.approx(abs(runs[0].tables().values - runs[1].tables().values).max())
        for run in runs:
            run.advance("sweeps")


def test_a_constant_gap_meets_the_bound_when_nothing_ends():
    found = contraction(compile_world(example("zhao-fig3.4a").world), 0.0, 10.0, 50)
    assert found.distances == pytest.approx(10 * 0.9 ** np.arange(51))
    assert found.bounds == pytest.approx(found.distances)


def test_iterates_that_meet_end_the_curve():
    mdp = compile_world(make(["S.G"], gamma=0))
    assert contraction(mdp, 0.0, 4.0, 9).distances.tolist() == [4]
    same = contraction(mdp, 4.0, 4.0, 9)
    assert same.met and len(same.distances) == len(same.bounds) == 0


def test_zhaos_affine_example():
    effect = affine_effect(example("zhao-fig3.4a").world, 1, 1)
    assert effect.after.values[:25] - effect.before.values[:25] == pytest.approx(10)
    assert (effect.largest_miss, len(effect.changed), effect.episodes_end) == (0, 0, False)
    assert "cannot change" in effect.reason


def test_the_theorem_holds_without_endings_or_without_b():
    for seed in range(60):
        world = random_world(seed, gamma=1 if seed % 3 == 0 else None)
        endless = edits.with_rules(edits.paint(world, "map", world.ends_episode, 0), goal_ends=False)
        for effect in (affine_effect(world, 2.5, 0), affine_effect(edits.changed(endless, gamma=0.9), 0.3, -7)):
            assert effect.predicted == pytest.approx(effect.after.values, abs=1e-5, nan_ok=True)
            assert (effect.largest_miss, len(effect.changed)) == (0, 0)


def test_ties_that_only_rounding_makes_are_no_change_of_policy():
    effect = affine_effect(make(["G" + "." * 299], goal_ends=False), 1, 100)
    assert (effect.before.best != effect.after.best).any()
    assert not len(effect.changed)


def test_with_endings_b_changes_the_policy():
    # Ending pays 1 + 0.9 × 0 and then 2; staying away pays 0 and then 1 for ever, which is 10.
    world = make(["SG"], actions=("left", "right"), goal=1.0)
    effect = affine_effect(world, 1, 1)
    assert (effect.predicted[0], effect.after.values[0]) == pytest.approx((11, 10))
    assert effect.largest_miss == pytest.approx(1)
    assert effect.changed.tolist() == [0]
    assert "longer episode" in effect.reason
    assert "sooner" in affine_effect(world, 1, -1).reason
    assert affine_effect(edits.changed(world, gamma=1.0), 1, -1).predicted is None
    with pytest.raises(InputError, match="greater than 0"):
        affine_effect(world, 0, 1)


def test_contraction_can_be_cancelled():
    def cancel():
        raise Cancelled

    with pytest.raises(Cancelled):
        contraction(compile_world(make(["S.G"])), 0.0, 1.0, 10, cancel)
