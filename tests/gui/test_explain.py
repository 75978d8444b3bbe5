"""What the equation and update views show is read back as text, worked out again, and held against the grid."""

import ast
import math
import re

import numpy as np
import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from engine.algorithms.catalogue import CATALOGUE
from engine.algorithms.planning import Planner
from engine.algorithms.records import Did
from engine.files.examples import example
from engine.mdp.compiler import compile_world
from engine.runs.run import Run
from engine.runs.snapshot import Exact, snapshot_of_run
from engine.view import View
from engine.world import edits
from engine.world.layers import wind_code
from engine.world.rules import ACTIONS, ARROW
from gui.explain.equation_view import EquationView
from gui.explain.formula import Formula
from gui.explain.notation import difference, exact, number
from gui.explain.update_view import UpdateView
from tests.engine.worlds import make, random_world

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


def shown(qtbot, view):
    qtbot.addWidget(view)
    view.resize(340, 600)
    view.show()
    qtbot.waitExposed(view)
    return view


@pytest.fixture
def equation(qtbot):
    return shown(qtbot, EquationView())


@pytest.fixture
def update(qtbot):
    return shown(qtbot, UpdateView())


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (-0.0, "0"),
        (10.0, "10"),
        (-1.64971, "−1.6497"),
        (99.99996, "100"),
        (12345.678, "12345.68"),
        (0.0012345, "0.00123"),
        (3e-7, "3e−7"),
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
def test_every_algorithms_update_adds_up_to_the_grid(name, update, equation):
    algorithm, checked = CATALOGUE[name], 0
    for seed in range(5):
        world = random_world(seed + 3, largest=4)
        world = edits.with_rules(world, actions=ACTIONS[:4]) if name == "ddpg" else world  # It has no diagonals.
        run, random = Run(world, name, seed=seed), np.random.default_rng(seed)
        for _ in range(12):
            run.advance_until(run.after("ticks", int(random.integers(1, 400))))
            while (last := snapshot_of_run(run, View(path=False)).moment).did in (Did.MOVE, Did.SYNC):
                run.advance("ticks")
            if last.last_update is None:
                continue
            record = last.last_update.record
            cell, action = world.position(record["cell"]), record["action"]
            snapshot = snapshot_of_run(run, View(cell=cell, path=False))
            update.show_snapshot(snapshot)
            equation.show_snapshot(snapshot, cell)
            assert_adds_up(update.rows)
            assert_adds_up(equation.sheet.rows)
            assert result(equation.sheet.rows, "On the grid") == number(snapshot.values[record["cell"]])
            pseudocode = update.rows[1 : 1 + len(algorithm.pseudocode)]
            assert [row.marked for row in pseudocode] == [last.did in line.when for line in algorithm.pseudocode]
            assert any(row.marked for row in pseudocode)
            checked += 1

            if record["did"] == Did.IMPROVE:
                assert_equal_as_printed(result(update.rows, "New policy"), number(snapshot.q[cell].max()))
            elif record["did"] == Did.ACTOR:
                assert result(update.rows, "New chance") == number(snapshot.policy[cell][action])
            elif isinstance(algorithm, Planner) or algorithm.updates_state_values:
                assert result(update.rows, "New value") == number(snapshot.values[record["cell"]])
            elif algorithm.shows_mean_of_two:
                tables = run.state.work.reshape(2, run.mdp.rows, -1)[:, record["cell"], action]
                assert result(update.rows, "New value") in map(number, tables)
                assert tables.mean() == snapshot.q[cell][action]
            else:
                assert result(update.rows, "New value") == number(snapshot.q[cell][action])
    assert checked >= 30


@pytest.mark.parametrize("view", [{}, {"epsilon": 0.2}, {"source": "painted-policy"}])
def test_an_exact_answers_equations_add_up_to_the_grid(view, equation):
    for seed in range(12):
        world = random_world(seed, largest=3)
        for cell in map(tuple, np.argwhere(world.can_act).tolist()):
            snapshot = exact_snapshot(world, cell, **view)
            equation.show_snapshot(snapshot, cell)
            for subject, on_grid in enumerate([snapshot.values[world.index(cell)], *snapshot.q[cell]]):
                equation.subject.setCurrentIndex(subject)
                equation.show_snapshot(snapshot, cell)
                rows = equation.sheet.rows
                assert_adds_up(rows)
                assert result(rows, "On the grid") == number(on_grid)
                assert_equal_as_printed(rows[0].result, number(on_grid))
                if view or subject:
                    assert_equal_as_printed(f"{result(rows, 'Immediate')} + {result(rows, 'Future')}", rows[0].result)


def test_zhaos_stochastic_example(equation):
    equation.show_snapshot(exact_snapshot(example("zhao-fig2.5").world, (0, 0), source="painted-policy"), (0, 0))
    lines = [str(row).replace("\xa0", " ") for row in equation.sheet.rows]
    assert lines[:3] == [
        "v(s₁) = 0.5 × 8 + 0.5 × 9 = 8.5",
        "Immediate reward Σ π Σ p r = −0.5",
        "Future reward γ Σ π Σ p v(s′) = 9",
    ]
    assert "s₂ 1 × (−1 + 0.9 × 10) 8" in lines
    assert r"\pi(a|s)" in equation.formula.lines[0]


def test_every_best_action_is_marked(equation):
    equation.show_snapshot(exact_snapshot(make(["S.", ".G"]), (0, 0)), (0, 0))
    assert [row.label for row in equation.sheet.rows if row.marked] == ["a₂ →  max", "a₃ ↓  max"]


@pytest.mark.parametrize(("cell", "words"), [(None, "Select"), ((0, 1), "not a state"), ((0, 2), "ends in s₂")])
def test_cells_without_an_equation(equation, cell, words):
    equation.show_snapshot(exact_snapshot(make(["S#G"]), cell), cell)
    assert words in str(equation.sheet.rows[0])


def test_an_infinite_value_says_why(equation):
    equation.show_snapshot(exact_snapshot(make(["S#G"], gamma=1, floor=-1), (0, 0)), (0, 0))
    assert equation.sheet.rows[0].result == "= −∞"
    assert any("keeps costing" in row.text for row in equation.sheet.rows)


def test_mouse_and_keys_point_at_a_terms_cell(equation, qtbot):
    equation.show_snapshot(exact_snapshot(make(["S.", ".G"]), (0, 0)), (0, 0))
    sheet, pointed = equation.sheet, []
    sheet.pointed.connect(pointed.append)
    right = next(index for index, row in enumerate(sheet.rows) if row.cell == (0, 1))
    qtbot.mouseMove(sheet.viewport(), sheet.visualRect(sheet.model().index(right)).center())
    qtbot.waitUntil(lambda: pointed[-1:] == [(0, 1)])
    QApplication.sendEvent(sheet, QEvent(QEvent.Type.Leave))
    assert pointed[-1] is None

    equation.activateWindow()
    sheet.setFocus()
    qtbot.waitUntil(sheet.hasFocus)
    for _ in range(right + 2):
        qtbot.keyClick(sheet, Qt.Key.Key_Down)
    assert pointed[-1] == (1, 0)
    assert sheet.currentIndex().data() == "s₃ 1 × (0 + 0.9 × 1) 0.9"


def test_the_keyboard_chooses_an_actions_q(equation, qtbot):
    equation.show_snapshot(exact_snapshot(make(["S.", ".G"]), (0, 0)), (0, 0))
    qtbot.keyClick(equation.subject, Qt.Key.Key_Down)
    assert str(equation.sheet.rows[0]) == f"q(s₁, {ARROW['up']}) = 0 + 0.81 = 0.81"


def stormy_world():
    world = make(["." * 15] * 15, actions=ACTIONS, slip=0.5, slip_to="any", gusty=True)
    everywhere = np.ones(world.shape, bool)
    return edits.paint(edits.paint(world, "wind", everywhere, wind_code(0, 2)), "noise", everywhere, 1.0)


def test_hundreds_of_outcomes_scroll_and_stay_put_while_the_numbers_run(equation):
    run, view = Run(stormy_world(), "value-iteration", {"initial_spread": 5}), View(cell=(7, 7))
    equation.show_snapshot(snapshot_of_run(run, view), view.cell)
    assert len(equation.sheet.rows) > 200
    assert_adds_up(equation.sheet.rows)
    equation.sheet.scrollToBottom()
    position, before = equation.sheet.verticalScrollBar().value(), equation.sheet.rows
    run.advance("sweeps")
    equation.show_snapshot(snapshot_of_run(run, view), view.cell)
    equation.grab()
    assert equation.sheet.rows != before
    assert equation.sheet.verticalScrollBar().value() == position > 0


def test_an_update_of_a_cell_that_has_since_become_a_wall(update):
    run = Run(make(["S.G"]), "q-learning", {"starts": "start"})
    run.advance("steps")
    run.change(edits.paint(run.world, "map", (0, 0), 2), run.task.settings, 0)
    update.show_snapshot(snapshot_of_run(run, View()))
    assert any(row.label.startswith("Last update: q(s, ") for row in update.rows)


def test_a_formula_takes_the_palettes_ink_and_the_fonts_size(qtbot):
    formula = shown(qtbot, Formula(r"\sum_a v"))
    palette, font, height = formula.palette(), formula.font(), formula.sizeHint().height()
    palette.setColor(QPalette.ColorRole.WindowText, QColor("red"))
    font.setPixelSize(40)
    formula.setPalette(palette)
    formula.setFont(font)
    picture = formula.grab().toImage()
    assert any(picture.pixelColor(x, y) == QColor("red") for x in range(120, 220) for y in range(60))
    assert 2 * height < formula.sizeHint().height() < 150
