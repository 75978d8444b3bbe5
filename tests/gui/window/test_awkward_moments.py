"""Keys and edits that come in the middle of something else."""

import time

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from engine.algorithms.core import targets
from engine.files.opened import SavedRun
from engine.files.opening import open_file
from engine.world import edits
from engine.world.patch import Patch
from engine.world.world import World
from gui.state.file_on_disk import FileOnDisk
from tests.engine.worlds import make
from tests.gui.test_main_path import optimum
from tests.gui.user import LEFT


@pytest.fixture
def rewound(user):
    """To before a wall that was painted at sweep 3."""
    user.keys(*["Right"] * 3).rest().drag((2, 3)).keys(*["Right"] * 3).rest()
    return user.keys(*["Left"] * 5).rest()


@pytest.fixture
def stuck_solves(monkeypatch):
    """The first exact solve goes on until it is cancelled. The list has an entry once it has begun."""
    real, begun = targets.solve, []

    def solve(mdp, epsilon=0.0, checkpoint=None):
        begun.append(mdp)
        while len(begun) == 1:
            checkpoint()
            time.sleep(0.005)
        return real(mdp, epsilon, checkpoint)

    monkeypatch.setattr(targets, "solve", solve)
    return begun


def test_undoing_an_edit_that_lies_ahead_removes_it_from_the_run(rewound):
    rewound.keys("Ctrl+Z").rest().keys("End").rest()
    assert rewound.studio.session.world.is_state.all()
    np.testing.assert_allclose(rewound.values, optimum(rewound.studio.session.world), atol=2e-6)


def test_a_stroke_that_is_given_up_in_the_past_leaves_the_future(user):
    def rewound_learner():
        user.open(make(["S...", "...G"], floor=-1), SavedRun("q-learning")).keys(*["Right"] * 9).rest().drag((1, 1))
        return user.keys(*["Right"] * 9).rest().keys(*["Left"] * 12).rest()

    future = rewound_learner().keys(*["Right"] * 30).rest().studio.session.snapshot.q
    shown, latest = rewound_learner().studio.session.world, user.studio.session.document.world
    user.mouse("press", (0, 1)).mouse("move", (0, 2)).rest().keys("Esc").mouse("release", (0, 2)).rest()
    timeline = user.studio.runner.timeline
    assert (
        user.studio.session.world,
        user.studio.session.document.world,
        user.studio.session.document.undo_stack.count(),
    ) == (
        shown,
        latest,
        1,
    )
    assert (timeline.furthest["steps"], [edit["steps"] for edit in timeline.edits]) == (18, [9])
    assert np.array_equal(user.keys(*["Right"] * 30).rest().studio.session.snapshot.q, future)


@pytest.mark.parametrize("gamma", [0.9, 1])
def test_a_stroke_that_is_given_up_does_not_disturb_a_finished_run(user, gamma):
    user.open(make(["S...", "...G"], gamma=gamma, floor=-1)).keys("End").rest()
    counts = user.studio.session.snapshot.moment.counts
    user.mouse("press", (0, 1)).rest().keys("Esc").mouse("release", (0, 1)).rest()
    assert (user.studio.session.snapshot.moment.counts, user.studio.session.snapshot.status) == (counts, "converged")
    assert not user.studio.runner.timeline.edits


def test_a_later_wall_can_be_painted_again_earlier(rewound):
    rewound.drag((2, 3)).rest()
    assert [edit["sweeps"] for edit in rewound.studio.runner.timeline.edits] == [1]


def test_selecting_while_a_replay_passes_an_edit_keeps_it(rewound):
    latest = rewound.studio.session.document.world
    rewound.keys("M", "Return").mouse("press", (0, 0)).wait_until(lambda: rewound.studio.session.world is latest)
    assert rewound.mouse("move", (0, 1)).mouse("release", (0, 1)).studio.session.document.world is latest


def test_a_long_solve_is_announced_and_gives_way_to_the_keys_after_it(user, stuck_solves):
    user.keys("O").wait_until(lambda: stuck_solves and user.window.status.verdict.text() == "Catching up…")
    assert user.keys("Home", "Right").rest().values.max() == 1


def test_pausing_before_the_first_point_of_the_curves(user, stuck_solves):
    user.open(make(["S.G"]), SavedRun("q-learning")).keys("Return").wait_until(lambda: stuck_solves)
    user.keys("Return").rest().keys("Right").rest()
    assert user.studio.runner.timeline.series.points["x"].tolist() == [0, 1]


def test_undo_while_a_slider_is_held(user):
    opening, slider = user.studio.session.world, user.window.side.page("setup").rules.gamma.slider
    user.drag((0, 0))
    QTest.mousePress(slider, LEFT, pos=QPoint(30, 5))
    user.keys("Ctrl+Z")
    QTest.mouseRelease(slider, LEFT, pos=QPoint(30, 5))
    assert user.studio.session.world == opening


def test_a_number_still_being_typed_is_saved(user, tmp_path):
    field = user.window.side.page("setup").rules.gamma.field
    field.setFocus()
    field.selectAll()
    user.studio.session.document.file = FileOnDisk(tmp_path / "world.json")
    user.keys("0", ".", "5", "Ctrl+S")
    assert open_file(tmp_path / "world.json").world.gamma == 0.5


def test_a_look_at_the_drive_page_leaves_the_run_alone(user):
    def values_after(*keys):
        user.studio.runner.choose("q-learning")
        user.keys(*["Right"] * 5, *keys).rest().studio.runner.step(300)
        return user.rest().values

    np.testing.assert_array_equal(values_after("Ctrl+5", "Ctrl+1"), values_after())


def test_an_action_never_tried_has_no_number(user):
    user.open(make(["SG"]), SavedRun("q-learning")).keys("Right").rest().mouse("hover", (0, 0))
    assert user.window.statusBar().about.text().count("–") == 3


def test_the_undo_step_of_a_fill_is_small():
    before = World(np.zeros((300, 301), np.uint8))
    after = edits.paint(before, "reward", (slice(None), slice(5, None)), 2.0)
    patch = Patch(before, after)
    assert patch.nbytes < before.cells.size / 4
    assert (patch.applied(before), patch.reverted(after)) == (after, before)
