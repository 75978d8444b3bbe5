"""Figures from the window and from `render`, and animations of runs."""

import os
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from PySide6.QtWidgets import QApplication, QDialog

import main
from engine.errors import Cancelled
from engine.files.examples import example
from engine.runs.history import RecordedRun
from engine.view import View
from engine.world.world import Cell, World
from gui.canvas.scene import Scene
from gui.figures.animation import Film, save_animation
from gui.figures.storyboard import Replay
from gui.widgets.theme import load_fonts
from tests.gui.user import choosing_file

ZHAO = "zhao-fig3.4a"
# Fig. 3.4(a) of the book.
BOOK = "5.8 5.6 6.2 6.5 5.8 6.5 7.2 8.0 7.2 6.5 7.2 8.0 10.0 8.0 7.2 8.0 10.0 10.0 10.0 8.0 7.2 9.0 10.0 9.0 8.1"


@pytest.fixture(autouse=True)
def fonts(qapp):
    load_fonts()


def words(path):
    texts = ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")
    return " ".join(" ".join(each.text or "" for each in texts).split())


def render(*arguments):
    return main.main(["render", *map(str, arguments), "--language", "en"])


def go_on(share=None):
    pass


def export(user, item, path, *further):
    with user.answering(choosing_file(path), *further):
        user.menu(item)
    return path


def edited_run(algorithm="value-iteration", unit="sweeps", count=200):
    world = example(ZHAO).world
    run = RecordedRun(world, algorithm)
    run.advance(unit, count)
    run.change(replace(world, gamma=0.5), run.task.settings, 0)
    run.advance(unit, count)
    return run


def test_render_needs_no_display_and_draws_the_books_values(tmp_path):
    environment = {key: value for key, value in os.environ.items() if "DISPLAY" not in key} | {"QT_QPA_PLATFORM": "xcb"}
    command = [sys.executable, main.__file__, "render", ZHAO, "-o", "a.svg", "--decimals", "1", "--language", "zh"]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, timeout=170)
    assert (done.returncode, done.stdout.decode().strip(), done.stderr) == (0, "已写入 a.svg。", b"")
    assert BOOK in words(tmp_path / "a.svg") and "赵世钰" in words(tmp_path / "a.svg")


def test_render_draws_the_painted_policy_and_a_sweep(tmp_path):
    path = tmp_path / "a.svg"
    assert render("zhao-fig2.5", "-o", path, "--policy", "--decimals", 1) == 0
    assert "8.5 10.0 10.0 10.0" in words(path) and "painted policy" in words(path)
    assert render("zhao-fig4.2", "-o", path, "--algorithm", "value-iteration", "--sweeps", 2, "--no-caption") == 0
    assert "0.90 1.90 1.90 1.90" in words(path) and "Zhao" not in words(path)


@pytest.mark.parametrize(("heat", "caption"), [("error", "Errors against the optimal"), ("visits", "Visits to each")])
def test_the_caption_says_what_the_numbers_are(tmp_path, heat, caption):
    assert render(ZHAO, "-o", tmp_path / "a.svg", "--algorithm", "q-learning", "--steps", 99, "--heatmap", heat) == 0
    assert caption in words(tmp_path / "a.svg") and "Estimates" not in words(tmp_path / "a.svg")


def test_render_takes_a_size_a_theme_and_a_number_of_frames(tmp_path, capsys):
    assert render(ZHAO, "-o", tmp_path / "a.png", "--size", 900, "--theme", "dark") == 0
    image = Image.open(tmp_path / "a.png")
    assert max(image.size) == 900 and max(image.getpixel((2, 2))) < 40
    assert render(ZHAO, "-o", tmp_path / "a.gif", "--algorithm", "value-iteration", "--frames", 7, "--size", 300) == 0
    film = Image.open(tmp_path / "a.gif")
    assert (film.n_frames, max(film.size)) == (7, 300)
    assert capsys.readouterr().out.splitlines() == [f"Wrote {tmp_path / name}." for name in ("a.png", "a.gif")]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("-o a.jpg", ".png, .svg, .pdf, .gif"),
        ("-o nowhere/a.png", "no such file or folder"),
        ("-o a.png --frames 5", "only a .gif"),
        ("-o a.png --heatmap error", "only a run"),
        ("-o a.png --heatmap visits --algorithm value-iteration", "visits no cell"),
        ("-o a.png --policy --algorithm td0", "--policy"),
        ("-o a.png --size 99999", "--size"),
        ("-o a.gif", "--algorithm"),
        ("-o a.gif --algorithm q-learning --steps 0", "nothing to draw"),
    ],
)
def test_render_refuses_in_one_line(tmp_path, monkeypatch, capsys, arguments, cause):
    monkeypatch.chdir(tmp_path)
    assert render(ZHAO, *arguments.split()) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line and not list(tmp_path.iterdir())


def test_render_keeps_its_source(tmp_path):
    (path := tmp_path / "map.svg").write_text("S.G\n")
    assert render(path, "-o", path) == 2 and path.read_text() == "S.G\n"


def test_frames_are_dense_after_the_start_and_after_an_edit():
    run = edited_run()
    replay = Replay(run)
    board = replay.storyboard(View(), True, 40, go_on)
    shots = [replay.snapshot(tick, View(), True, go_on) for tick in board.ticks]
    sweeps = [each.moment.counts["sweeps"] for each in shots]
    assert len(sweeps) == 40 and sweeps == sorted(set(sweeps)) and sweeps[-1] == 400
    assert {0, 1, 2, 3, 200, 201, 202, 203} <= set(sweeps) and sum(100 < each < 199 for each in sweeps) <= 4
    assert [each.world.gamma for each in shots] == [0.9 if each < 200 else 0.5 for each in sweeps]
    # The goal's value after k sweeps is a geometric sum.
    goal = run.world.index((3, 2))
    early = [(k, each.values[goal]) for k, each in zip(sweeps, shots, strict=True) if k <= 200]
    assert [value for _, value in early] == pytest.approx([10 * (1 - 0.9**k) for k, _ in early])


@pytest.mark.parametrize("rewound_to", [0, 700, 4000])
def test_an_animation_leaves_the_run_as_it_was(tmp_path, rewound_to):
    run, twin = (edited_run("q-learning", "steps", 2000) for _ in range(2))
    run.seek("steps", rewound_to)
    before, replay = (run.counts(), run.tables().q.tolist(), run.world), Replay(run)
    assert save_animation(replay, Scene(run.world), tmp_path / "a.gif", Film(6), go_on) == 6
    assert (run.counts(), run.tables().q.tolist(), run.world) == before
    assert (replay.snapshot(twin.count("ticks"), View(), True, go_on).values == twin.tables().values).all()
    for each in (run, twin):
        each.advance("steps", 5000 - each.count("steps"))
    assert (run.tables().q == twin.tables().q).all()


@pytest.mark.parametrize("name", ["policy-iteration", "mc-basic", "dyna-q"])
def test_a_very_short_run_has_a_first_and_a_last_frame(tmp_path, name):
    run = RecordedRun(example(ZHAO).world, name)
    run.advance("ticks", 1)
    assert save_animation(Replay(run), Scene(run.world), tmp_path / "a.gif", Film(), go_on) == 2


def test_a_cancelled_animation_leaves_the_old_file(tmp_path):
    (path := tmp_path / "a.gif").write_text("old")
    run, shares = edited_run(), []

    def give_up_half_way(share=None):
        shares.extend([share] if share else [])
        if share and share > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        save_animation(Replay(run), Scene(run.world), path, Film(10), give_up_half_way)
    assert shares == sorted(shares) and [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_the_window_exports_the_grid_the_curves_and_the_run(user, tmp_path):
    user.studio.display.set_view(decimals=1)
    user.keys("End").rest()
    with user.answering(choosing_file(tmp_path / "grid.svg")):
        user.keys("Ctrl+P")
    grid = words(tmp_path / "grid.svg")
    assert BOOK in grid and "Value iteration" in grid and "goal goes on" in grid
    curves = words(export(user, "The curves as a figure…", tmp_path / "curves.svg"))
    assert all(each in curves for each in ("Bellman residual", "Largest error", "Policy changes", "sweeps"))
    counts = user.studio.session.snapshot.moment.counts
    assert Image.open(export(user, "The run as an animated GIF…", tmp_path / "run.gif")).n_frames == 60
    assert user.rest().studio.session.snapshot.moment.counts == counts


def test_the_grid_and_the_curves_go_to_the_clipboard(user, tmp_path):
    user.keys("Right", "Right").rest().keys("Ctrl+Shift+C")
    copied = QApplication.clipboard().image()
    saved = np.asarray(Image.open(export(user, "The grid as a figure…", tmp_path / "a.png")))
    assert (np.array(copied.constBits()).reshape(*saved.shape[:2], 4)[..., 2::-1] == saved).all()
    user.menu("Copy the curves as a picture")
    assert QApplication.clipboard().image().width() > 2 * QApplication.clipboard().image().height()
    QApplication.clipboard().clear()


def test_the_window_says_why_it_cannot_export(user, tmp_path):
    for item in ("The curves as a figure…", "The run as an animated GIF…"):
        with user.answering(QDialog.accept):
            user.menu(item)
    export(user, "The grid as a figure…", tmp_path / "a.jpg", QDialog.accept)
    assert ["nothing to draw" in each for each in user.messages] == [True, True, False]
    assert not (tmp_path / "a.jpg").exists()


def test_a_world_that_cannot_be_solved_is_drawn_bare(user, tmp_path):
    user.open(World(np.full((2, 2), Cell.WALL, np.uint8), name="Walls"))
    assert "Walls" in words(export(user, "The grid as a figure…", tmp_path / "a.svg"))


@pytest.mark.parametrize("source", ["run", "optimum"])
def test_a_large_world_has_arrows_beyond_the_visible_cells(user, tmp_path, source):
    cells = np.zeros((60, 200), np.uint8)
    cells[30, 100] = Cell.GOAL
    user.open(World(cells, gamma=0.99))
    user.studio.display.set_view(source=source, heat="none")
    user.rest().keys(*["End"] * (source == "run")).rest()
    assert user.studio.session.snapshot.area.size < cells.size
    pictures = []
    for has_arrows in (True, False):
        user.studio.display.set_view(arrows=has_arrows)
        pictures.append(np.asarray(Image.open(export(user.rest(), "The grid as a figure…", tmp_path / "a.png"))))
    # Arrows alone make the difference, and they span 200 by 60 cells of 12 pixels.
    is_arrow = (pictures[0] != pictures[1]).any(axis=2)
    top, left = np.flatnonzero(is_arrow.any(axis=1))[0], np.flatnonzero(is_arrow.any(axis=0))[0]
    by_cell = is_arrow[top : top + 60 * 12, left : left + 200 * 12].reshape(60, 12, 200, 12).any(axis=(1, 3))
    assert by_cell.sum() >= cells.size - 1
