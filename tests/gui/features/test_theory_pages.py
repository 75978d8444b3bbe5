import threading

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QScrollArea

from engine.errors import Cancelled
from engine.files.examples import example
from engine.world import edits
from gui.features.explain.theory import contraction_page
from tests.engine.worlds import make
from tests.gui.user import LEFT, pixels


def answered(user, page):
    user.rest().wait_until(lambda: not page.job.is_busy)
    return [str(row) for row in page.sheet.rows]


def open_page(user, panel, world=None):
    if world:
        user.open(example(world).world if isinstance(world, str) else world)
    user.studio.display.set_view(panel=panel)
    page = user.window.side.page(panel)
    answered(user, page)
    return page


def numbers_in(table):
    model = table.model()
    return [[model.index(r, c).data() for c in range(model.columnCount())] for r in range(model.rowCount())]


def middle_of(view, row, column=0):
    return view.visualRect(view.model().index(row, column)).center()


def test_the_matrix_form_of_zhaos_example(user):
    page = open_page(user, "matrix", "zhao-fig2.5")
    assert numbers_in(page.table.vectors) == [["8.5", "−0.5"], *[["10", "1"]] * 3]
    assert numbers_in(page.table.matrix)[0] == ["0", "0.5", "0.5", "0"]
    user.pick(page.shape, "inverse")
    assert numbers_in(page.table.matrix)[0] == ["1", "0.45", "0.45", "8.1"]
    user.pick(page.policy, "optimal")
    answered(user, page)
    assert numbers_in(page.table.vectors)[0] == ["9", "0"]


def test_a_row_and_its_cell_light_up_together(user):
    page = open_page(user, "matrix", make(["S#.", "..G"]))
    matrix = page.table.matrix
    QTest.mouseMove(matrix.viewport(), middle_of(matrix, 1))
    user.wait_until(lambda: user.studio.display.highlight == ((0, 2),))
    QTest.mouseClick(matrix.viewport(), LEFT, pos=middle_of(matrix, 2))
    assert user.studio.display.view.cell == (1, 0)

    user.mouse("hover", (1, 1))
    lit = [matrix.model().index(row, 0).data(Qt.ItemDataRole.BackgroundRole) is not None for row in range(5)]
    assert lit == [False, False, False, True, False]
    assert str(page.sheet.rows[0]) == "v(s₄) = 1 + 0.9 × 0 = 1"


def test_a_larger_worlds_matrix_is_an_image(user):
    page = open_page(user, "matrix", make(["." * 20] * 19 + ["G" * 20]))
    assert page.image.isVisible() and not page.shape.isVisible()
    square, picture = page.image.square(), pixels(page.image)
    corner = square.bottomRight().toPoint() - QPoint(5, 5)
    assert picture[corner.y() - 1 : corner.y() + 2, corner.x() - 1 : corner.x() + 2].min() < 100
    assert picture[20, corner.x()].min() == 255
    QTest.mouseClick(page.image, LEFT, pos=corner)
    row, column = user.studio.display.view.cell
    assert row == 19
    page.image.setFocus()
    user.keys("Up")
    assert user.studio.display.view.cell == (19, column - 1)


def test_a_missing_inverse_is_explained(user):
    page = open_page(user, "matrix", make(["S#G"], gamma=1, floor=-1))
    assert numbers_in(page.table.vectors)[0] == ["−∞", "−1"]
    user.pick(page.shape, "inverse")
    assert not page.table.isVisible()
    assert "no inverse, even without" in answered(user, page)[-1]


def test_contraction_follows_its_controls_and_the_world(user):
    page = open_page(user, "contraction")
    QTest.mouseClick(page.random, LEFT, pos=QPoint(6, page.random.height() // 2))
    user.type_into(page.sweeps, "2")
    assert answered(user, page)[-3:] == ["0 10 10", "1 9 9", "2 8.1 8.1"]
    blue = np.array([0x00, 0x72, 0xB2])
    assert (abs(pixels(page.plot) - blue).sum(axis=2) < 30).sum() > 50
    user.studio.session.edit("γ", edits.changed(user.studio.session.world, gamma=0.5))
    assert answered(user, page)[-1] == "2 2.5 2.5"
    user.type_into(page.second, "0")
    assert "From k = 0 on" in answered(user, page)[1]


def test_slow_work_hides_the_old_answer_and_is_cancelled(user, monkeypatch):
    page, started, cancelled = open_page(user, "contraction"), [], []

    def endless(mdp, first, second, sweeps, checkpoint):
        started.append(mdp.world.gamma)
        try:
            while not threading.Event().wait(0.002):
                checkpoint()
        except Cancelled:
            cancelled.append(mdp.world.gamma)
            raise

    monkeypatch.setattr(contraction_page, "contraction", endless)
    user.studio.session.edit("γ", edits.changed(user.studio.session.world, gamma=0.5))
    user.wait_until(lambda: started and [row.text for row in page.sheet.rows] == ["Working…"])
    user.studio.session.edit("γ", edits.changed(user.studio.session.world, gamma=0.2))
    user.wait_until(lambda: len(started) == 2).keys("Ctrl+1")
    user.wait_until(lambda: cancelled == [0.5, 0.2])
    monkeypatch.undo()
    assert open_page(user, "contraction").sheet.rows[0].text.startswith("Each sweep")


def test_affine_rewards_are_previewed_applied_and_undone(user):
    page, before = open_page(user, "affine"), user.studio.session.world
    preview = answered(user, page)
    assert preview[0] == "The optimal policy stays the same."
    assert "s₁₈ 10 30 30" in preview
    assert user.studio.session.world is before

    page.b.setFocus()
    page.b.selectAll()
    QTest.keyClicks(page.b, "1.0")
    QTest.mouseClick(page.apply, LEFT)
    assert answered(user, page) == preview
    assert user.values[3, 2] == pytest.approx(30)
    assert page.state.text().startswith("Applied")
    user.keys("Ctrl+Z")
    assert answered(user, page) == preview
    assert user.studio.session.world == before and not user.studio.session.document.is_modified
    assert page.state.text().startswith("A preview")


def test_affine_rewards_where_episodes_end_and_with_a_bad_factor(user):
    page = open_page(user, "affine", make(["SG"], actions=("left", "right")))
    user.type_into(page.a, "1")
    lines = answered(user, page)
    assert "change in 1 of" in lines[0] and "Episodes end here" in lines[1]
    assert "s₁ → ←" in lines
    user.type_into(page.a, "0")
    QTest.mouseClick(page.apply, LEFT)
    assert answered(user, page) == ["a: must be greater than 0"]
    assert not user.studio.session.document.is_modified


def test_russell_and_norvigs_sweep(user):
    page, studio = open_page(user, "sweep", "aima3-fig17.3"), user.studio
    ends = [line.split("  …  ")[1] for line in answered(user, page)[1:]]
    assert ends == ["−1.6497", "−1.5643", "−0.7311", "−0.4526", "−0.085", "−0.0448", "−0.0274", "−0.0221", "0"]

    def best_beside_the_hole():
        user.wait_until(lambda: not page.preview_job.is_busy)
        return studio.session.world.rules.actions[studio.session.snapshot.best[1, 2].argmax()]

    x = page.plot.mapFromScene(page.plot.getViewBox().mapViewToScene(QPointF(-1.9, -5)))
    QTest.mouseClick(page.plot.viewport(), LEFT, pos=x)
    assert best_beside_the_hole() == "right"
    QTest.mouseClick(page.sheet.viewport(), LEFT, pos=middle_of(page.sheet, 9))
    assert best_beside_the_hole() == "left"
    assert studio.session.snapshot.caption == "What if: v* with Floor reward = −0.01"
    assert not studio.session.document.is_modified

    user.keys("Right").rest()
    assert studio.session.snapshot.moment and not any(row.marked for row in page.sheet.rows)
    page.sheet.setFocus()
    user.keys(*["Up"] * 3)
    assert best_beside_the_hole() == "up"
    user.keys("Ctrl+1")
    assert studio.session.snapshot.moment


def test_an_edit_ends_a_sweeps_preview_and_bad_ranges_are_refused(user):
    page = open_page(user, "sweep", "aima3-fig17.3")
    QTest.mouseClick(page.sheet.viewport(), LEFT, pos=middle_of(page.sheet, 1))
    user.studio.session.edit("slip", edits.with_rules(user.studio.session.world, slip=0.0))
    assert "Changes of policy: 8" not in answered(user, page)[0]
    assert user.wait_until(lambda: not page.preview_job.is_busy).studio.session.snapshot.moment
    user.type_into(page.low, "5")
    assert "must be below" in answered(user, page)[0]
    user.pick(page.parameter, "slip").type_into(page.high, "2")
    assert "not between 0 and 1" in answered(user, page)[0]


@pytest.mark.parametrize("language", ["en", "zh_CN"])
def test_every_page_fits_the_side_column(launch, language):
    user = launch(language=language)
    width = user.window.canvas.width()
    for panel in ("equation", "update", "matrix", "contraction", "affine", "sweep"):
        user.studio.display.set_view(panel=panel, cell=(0, 0))
        page = user.rest().window.side.page(panel)
        user.qtbot.wait(20)
        area = page.parent().parent()
        assert isinstance(area, QScrollArea) and page.size() == area.viewport().size()
        assert user.window.canvas.width() == width
