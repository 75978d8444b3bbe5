"""What the equation and update pages show is read back as text, worked out again, and held against the grid."""

import ast
import math
import re
import threading

import numpy as np
import pytest
from PySide6.QtCore import QEvent
from PySide6.QtGui import QColor, QPalette
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.algorithms.catalogue import CATALOGUE
from engine.algorithms.core.records import Tick
from engine.algorithms.planning.planner import Planner
from engine.files.examples import example
from engine.mdp.compiler import compile_world
from engine.runs.run import Run
from engine.runs.snapshot import Exact, snapshot_of_run
from engine.view import View
from engine.world import edits
from engine.world.edits import Area
from engine.world.layers import wind_code
from engine.world.rules import MOVES
from gui.background.worker import Order
from gui.features.explain.equation_page import equation_rows
from gui.features.explain.equation_rows import accuracy_note
from gui.features.explain.formula import Formula
from gui.features.explain.notation import difference, exact, number
from gui.features.explain.update_rows import update_rows
from tests.engine.worlds import make, random_world
from tests.gui.user import pixels

NUMBER = r"\d+\.?\d*(?:e[−+]\d+)?"


def worked_out(text):
    def value(node):
        match node:
            case ast.Constant():
                return node.value
            case ast.UnaryOp():
                return -value(node.operand)
            case ast.Set():
                return max(map(value, node.elts))
        left, right = value(node.left), value(node.right)
        return {ast.Add: left + right, ast.Sub: left - right, ast.Mult: left * right}[type(node.op)]

    plain = re.sub(r"^(q|max)? ?=? ?", "", text).translate(str.maketrans("−×\xa0", "-* "))
    return value(ast.parse(plain, mode="eval").body)


def assert_equal_as_printed(one, other):
    """Each printed number is within 0.00005 × max(1, its size) of the true one."""
    sizes = [max(1, worked_out(each)) for each in re.findall(NUMBER, f"{one} {other}")]
    assert worked_out(one) == pytest.approx(worked_out(other), abs=1e-4 * sum(sizes)), (one, other)


def assert_adds_up(rows):
    """Every line's arithmetic is right, and every q is the sum of the outcomes under it."""
    for index, row in enumerate(rows):
        if row.result and re.search(r"\d", row.text):
            assert_equal_as_printed(row.text, row.result)
        if row.text.startswith("q = "):
            below = rows[index + 1 :]
            outcomes = below[: next((i for i, each in enumerate(below) if not each.indent), None)]
            assert_equal_as_printed(" + ".join(each.result for each in outcomes), row.result)


def result(rows, label):
    return next(row.result for row in rows if row.label.startswith(label)).removeprefix("= ")


def exact_snapshot(world, cell, **view):
    view = View(**{"source": "optimum", "cell": cell, **view})
    return Exact(compile_world(world), view).snapshot(view)


def page(user, panel, cell=None, **view):
    user.studio.display.set_view(panel=panel, **view)
    user.studio.display.select(cell and Area.between(cell, cell))
    return user.rest().window.side.page(panel)


def assert_update_is_on_the_grid(rows, snapshot):
    algorithm, record = snapshot.moment.algorithm, snapshot.moment.last_update.record
    cell, action = snapshot.world.position(record["s"]), record["a"]
    assert_adds_up(rows)
    if record["kind"] == Tick.IMPROVE:
        assert_equal_as_printed(result(rows, "New policy"), number(snapshot.q[cell].max()))
    elif record["kind"] == Tick.ACTOR and algorithm.name == "ddpg":
        across, x, down, y = result(rows, "New steering").split()
        right, below = snapshot.steering[cell]
        assert (across == "←", x, down == "↑", y) == (right < 0, number(abs(right)), below < 0, number(abs(below)))
        assert not any(word in row.label for row in rows for word in ("π", "chance", "Advantage"))
    elif record["kind"] == Tick.ACTOR:
        assert any("τ ln π" in row.text for row in rows) == (algorithm.name == "sac")
        assert result(rows, "New chance") == number(snapshot.policy[cell][action])
    elif isinstance(algorithm, Planner) or (algorithm.wording.entry == "v"):
        assert result(rows, "New value") == number(snapshot.values[record["s"]])
    elif algorithm.name == "double-q-learning":
        assert "their mean" in rows[-1].text
    else:
        assert result(rows, "New value") == number(snapshot.q[cell][action])


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (-0.0, "0"),
        (10.0, "10"),
        (-1.64971, "−1.6497"),
        (99.99996, "100"),
        (12345.678, "12345.68"),
        (0.0012345, "0.00123"),
        (3e-7, "3e−07"),
        (-math.inf, "−∞"),
        (math.nan, "undefined"),
    ],
)
def test_numbers(value, text):
    assert number(value) == text


def test_a_discount_is_never_rounded_and_rounding_is_no_difference():
    assert exact(0.999999) == "0.999999"
    assert difference(0.1 + 0.2, 0.3) == 0


@pytest.mark.parametrize("name", CATALOGUE)
def test_updates_in_random_worlds_add_up_to_the_grid(name):
    checked = 0
    for seed in range(5):
        world = random_world(seed + 3, largest=4)
        world = edits.with_rules(world, actions=MOVES[:4]) if name == "ddpg" else world  # It has no diagonals.
        run, random = Run(world, name, seed=seed), np.random.default_rng(seed)
        for _ in range(12):
            run.advance("ticks", int(random.integers(1, 400)))
            while (last := snapshot_of_run(run, View(path=False)).moment).last_tick in (Tick.MOVE, Tick.SYNC):
                run.advance("ticks")
            if last.last_update is None:
                continue
            record = last.last_update.record
            cell, action = world.position(record["s"]), record["a"]
            snapshot = snapshot_of_run(run, View(cell=cell, path=False))
            rows = update_rows(snapshot, last, last.last_update)
            assert_update_is_on_the_grid(rows, snapshot)
            assert_adds_up(equation_rows(snapshot, snapshot.equation, None))
            if run.algorithm.name == "double-q-learning":
                tables = np.array([run.state.own.q1, run.state.own.q2])[:, record["s"], action]
                assert result(rows, "New value") in map(number, tables)
                assert tables.mean() == snapshot.q[cell][action]
            checked += 1
    assert checked >= 30


def test_the_window_explains_every_algorithms_grid(user):
    studio = user.open(example("cs188-book").world).studio
    for name, algorithm in CATALOGUE.items():
        studio.runner.choose(name)
        update = page(user, "update")
        assert "No update yet" in update.sheet.rows[-1].text
        studio.runner.step(*((3, "sweeps") if isinstance(algorithm, Planner) else (200, "episodes")))
        moment = user.rest().studio.session.snapshot.moment
        assert_update_is_on_the_grid(update.sheet.rows, studio.session.snapshot)
        marks = [row.marked for row in update.sheet.rows[1 : 1 + len(algorithm.pseudocode)]]
        # A whole sweep of value iteration does both of its updates.
        done = {Tick.BACKUP, moment.last_tick} if moment.last_tick == Tick.POLICY_UPDATE else {moment.last_tick}
        assert any(marks) and marks == [bool(done & set(line.when)) for line in algorithm.pseudocode]

        cell = studio.session.world.position(moment.last_update.record["s"])
        rows = page(user, "equation", cell).sheet.rows
        assert_adds_up(rows)
        assert result(rows, "On the grid") == number(user.values[cell])
        assert_equal_as_printed(f"{result(rows, 'On the grid')} + {result(rows, 'Difference')}", rows[0].result)


@pytest.mark.parametrize("view", [{}, {"epsilon": 0.2}, {"source": "painted-policy"}])
def test_an_exact_answers_equations_add_up_to_the_grid(view):
    for seed in range(12):
        world = random_world(seed, largest=3)
        for cell in map(tuple, np.argwhere(world.can_act).tolist()):
            snapshot = exact_snapshot(world, cell, **view)
            for action, on_grid in [(None, snapshot.values[world.index(cell)]), *enumerate(snapshot.q[cell])]:
                rows = equation_rows(snapshot, snapshot.equation, action)
                assert_adds_up(rows)
                assert result(rows, "On the grid") == number(on_grid)
                assert_equal_as_printed(rows[0].result, number(on_grid))
                if view or action is not None:
                    assert_equal_as_printed(f"{result(rows, 'Immediate')} + {result(rows, 'Future')}", rows[0].result)


def test_digits_below_the_solvers_accuracy_are_not_left_to_puzzle():
    assert "0.000001" in accuracy_note(1.49e-13, 1.39e-13)[0].text
    assert accuracy_note(0.81, 0.8100001) == accuracy_note(math.inf, math.inf) == []


def test_a_click_shows_zhaos_stochastic_example(user):
    equation = page(user.open(example("zhao-fig2.5").world), "equation", source="painted-policy")
    assert "Select a cell" in equation.sheet.rows[0].text
    user.drag((0, 0)).rest()
    lines = [str(row).replace("\xa0", " ") for row in equation.sheet.rows]
    assert lines[:3] == [
        "v(s₁) = 0.5 × 8 + 0.5 × 9 = 8.5",
        "Immediate reward Σ π Σ p r = −0.5",
        "Future reward γ Σ π Σ p v(s′) = 9",
    ]
    assert "s₂ 1 × (−1 + 0.9 × 10) 8" in lines
    assert r"\pi(a|s)" in equation.formula.lines[0]
    user.pick(equation.subject, 2)
    assert str(equation.sheet.rows[0]) == "q(s₁, ↓) = 0 + 9 = 9"


def test_cells_without_a_plain_equation_say_why(user):
    user.open(make(["S#G."], gamma=1, floor=-1))
    for cell, words in {(0, 1): "not a state", (0, 2): "ends in s₂", (0, 0): "keeps costing"}.items():
        assert words in str(page(user, "equation", cell, source="optimum").sheet.rows)
    user.studio.runner.choose("q-learning")
    assert "not visited" in str(page(user, "equation", (0, 3), source="run").sheet.rows)
    user.open(make(["##"]))
    assert "nothing to solve" in str(page(user, "equation").sheet.rows)


def test_mouse_and_keys_light_up_a_terms_cell(user):
    sheet = page(user.open(make(["S.", ".G"])), "equation", (0, 0), source="optimum").sheet
    assert [row.label for row in sheet.rows if row.marked] == ["a₂ →  max", "a₃ ↓  max"]
    right = next(index for index, row in enumerate(sheet.rows) if row.cell == (0, 1))
    QTest.mouseMove(sheet.viewport(), sheet.visualRect(sheet.model().index(right)).center())
    user.wait_until(lambda: user.studio.display.highlight == ((0, 1),))
    QApplication.sendEvent(sheet, QEvent(QEvent.Type.Leave))
    assert user.studio.display.highlight == ()

    sheet.setFocus()
    user.keys(*["Down"] * (right + 2))
    assert user.studio.display.highlight == ((1, 0),)
    assert sheet.currentIndex().data() == "s₃ 1 × (0 + 0.9 × 1) 0.9"
    user.keys("Ctrl+1")
    assert user.studio.display.highlight == ()


def test_an_older_worlds_numbers_are_taken_away(user):
    sheet, busy = page(user, "equation", (3, 2), source="optimum").sheet, threading.Event()
    assert sheet.rows[0].result == "= 10"
    started = threading.Event()
    user.studio.runner.worker.send(Order(lambda _: (started.set(), busy.wait(20))))
    user.wait_until(started.is_set)
    user.studio.session.edit("γ", edits.changed(user.studio.session.world, gamma=0.5))
    user.wait_until(lambda: [row.text for row in sheet.rows] == ["Working…"])
    busy.set()
    user.rest()
    assert sheet.rows[0].result == "= 2"


def stormy_world():
    world = make(["." * 15] * 15, actions=MOVES, slip=0.5, slip_to="any", gusty=True)
    everywhere = np.ones(world.shape, bool)
    return edits.paint(edits.paint(world, "wind", everywhere, wind_code(0, 2)), "noise", everywhere, 1.0)


def test_hundreds_of_outcomes_scroll_and_stay_put_while_the_numbers_run(user):
    user.open(stormy_world()).studio.runner.choose("value-iteration", {"initial_spread": 5})
    sheet = page(user, "equation", (7, 7)).sheet
    assert len(sheet.rows) > 200
    assert_adds_up(sheet.rows)
    sheet.scrollToBottom()
    position, before = sheet.verticalScrollBar().value(), sheet.rows
    user.keys("Right").rest()
    sheet.grab()
    assert sheet.rows != before
    assert sheet.verticalScrollBar().value() == position > 0


def test_an_update_of_a_cell_that_has_since_become_a_wall():
    run = Run(make(["S.G"]), "q-learning", {"starts": "start"})
    run.advance("steps")
    run.change(edits.paint(run.world, "map", (0, 0), 2), run.task.settings, 0)
    snapshot = snapshot_of_run(run, View())
    rows = update_rows(snapshot, snapshot.moment, snapshot.moment.last_update)
    assert rows[0].label.startswith("Last update: q(s, ")


def test_a_formula_takes_the_palettes_ink_and_the_fonts_size(qtbot):
    formula = Formula(r"\sum_a v")
    qtbot.addWidget(formula)
    formula.resize(340, 100)
    formula.show()
    palette, font, height = formula.palette(), formula.font(), formula.sizeHint().height()
    palette.setColor(QPalette.ColorRole.WindowText, QColor("red"))
    font.setPixelSize(40)
    formula.setPalette(palette)
    formula.setFont(font)
    assert (pixels(formula) == (255, 0, 0)).all(axis=2).any()
    assert 2 * height < formula.sizeHint().height() < 150
