"""Figures as files: the same picture in each format, with users' text as text."""

import io
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageSequence
from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QColor, QImage
from PySide6.QtSvg import QSvgRenderer

from engine.errors import InputError
from engine.files.examples import example
from engine.mdp.compiler import compile_world
from engine.runs.snapshot import Exact
from engine.view import View
from gui.canvas.scene import Scene
from gui.charts.axis import Axis
from gui.charts.plot import Line
from gui.figures.chart import Band, Chart, chart_figure
from gui.figures.gif import GifWriter
from gui.figures.grid import grid_figure
from gui.figures.lettering import Type
from gui.figures.output import Figure, image_of, save_figure
from gui.figures.sheet import captioned
from gui.widgets.theme import LIGHT, load_fonts

SVG = "{http://www.w3.org/2000/svg}"
NAME = "悬崖 <b>&amp; $x_1$ 100% {a} ]]> </text>"
RED = "#ff0000"


@pytest.fixture(autouse=True)
def fonts(qapp):
    load_fonts()


def rgb(image):
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., 2::-1].astype(int)


def blank(colour="white"):
    return Figure(lambda painter, rect: painter.fillRect(rect, QColor(colour)), QSize(500, 100))


def solved(key, **view):
    world = example(key).world
    return grid_figure(Scene(world, Exact(compile_world(world), View(**view)).snapshot(View(**view)), View(**view)))


def where_red(chart):
    return np.nonzero((rgb(image_of(chart_figure(chart, LIGHT), 640)) == (255, 0, 0)).all(axis=2))


def test_each_suffix_gives_its_format_in_any_case(tmp_path):
    for name, start in {"a.PNG": b"\x89PNG", "a.svg": b"<?xml", "图.Pdf": b"%PDF"}.items():
        save_figure(blank(), tmp_path / name)
        assert (tmp_path / name).read_bytes().startswith(start)
    assert Image.open(tmp_path / "a.PNG").size == (1000, 200)
    with pytest.raises(InputError, match=r"a\.jpg: the name must end in one of \.png, \.svg, \.pdf"):
        save_figure(blank(), tmp_path / "a.jpg")


@pytest.mark.parametrize("side", [100, 333, 500, 1234])
def test_an_image_has_the_side_asked_for_and_is_filled(side):
    pixels = rgb(image_of(blank(RED), side))
    assert pixels.shape[:2] == (round(side / 5), side) and (pixels == (255, 0, 0)).all()


@pytest.mark.parametrize("suffix", [".png", ".svg", ".pdf"])
def test_a_drawing_that_fails_leaves_the_old_file(tmp_path, suffix):
    (path := tmp_path / f"a{suffix}").write_text("old")
    with pytest.raises(ZeroDivisionError):
        save_figure(Figure(lambda *_: 1 / 0, QSize(9, 9)), path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("name", [NAME, "a\x00\x1b\nb\ud800\uffff😀"], ids=["markup", "controls"])
def test_a_name_stays_text_in_an_svg(tmp_path, name):
    save_figure(captioned(blank(), LIGHT, name), tmp_path / "a.svg")
    root = ElementTree.parse(tmp_path / "a.svg").getroot()
    expected = NAME if name == NAME else "a   b 😀"
    assert "".join(each.text or "" for each in root.iter(f"{SVG}text")) == root.findtext(f"{SVG}title") == expected


def test_a_pdf_carries_its_fonts(tmp_path):
    save_figure(captioned(blank(), LIGHT, NAME), tmp_path / "a.pdf")
    content = (tmp_path / "a.pdf").read_bytes()
    assert b"/FontFile" in content and b"GridworldSans" in content and b"/ToUnicode" in content


@pytest.mark.parametrize(
    "make",
    [
        lambda: captioned(blank(), LIGHT, NAME, ["vₖ → ε"]),
        lambda: solved("zhao-fig3.4a"),
        lambda: solved("sb-fig3.2", heat="q"),
    ],
    ids=["words", "values", "wedges"],
)
def test_an_svg_with_no_text_elements_looks_like_the_png(tmp_path, make):
    figure = make()
    save_figure(figure, tmp_path / "a.svg")
    source = (tmp_path / "a.svg").read_bytes()
    assert b"clip-path" not in source  # Qt's reader ignores clips, but others would hide most of the grid.
    renderer = QSvgRenderer(source.replace(b"<text ", b"<desc ").replace(b"</text>", b"</desc>"))
    drawn = Figure(lambda painter, _: renderer.render(painter, QRectF(0, 0, *figure.size.toTuple())), figure.size)
    svg, png = (
        np.asarray(Image.fromarray(rgb(image_of(each)).astype(np.uint8)).reduce(24), int) for each in (drawn, figure)
    )
    assert png.min() < 150 and np.abs(svg - png).max() < 45


def test_long_text_wraps_and_is_then_cut():
    style = Type(13, "black")
    for text in ("word " * 5000, "悬崖😀" * 5000, "x" * 5000):
        lines = style.wrapped(text, 300, 3)
        assert len(lines) == 3 and lines[-1].endswith(("…", "...")) and max(map(style.width, lines)) <= 301
    assert style.wrapped("one two", 300, 3) == ["one two"] and style.wrapped("", 300, 3) == []


def test_ticks_say_the_value_of_their_place():
    assert Axis().ticks(-0.05, 0.31, 4) == pytest.approx({0: "0", 0.1: "0.1", 0.2: "0.2", 0.1 * 3: "0.3"})
    assert list(Axis(is_whole=True).ticks(-0.1, 2.1, 10).values()) == ["0", "1", "2"]
    assert Axis(is_logarithmic=True).ticks(-6.2, 0.1, 4) == {-6: "10⁻⁶", -4: "10⁻⁴", -2: "0.01", 0: "1"}
    random = np.random.default_rng(0)
    for _ in range(300):
        axis = Axis(is_logarithmic=bool(random.integers(2)))
        values = 10 ** random.uniform(-2, 1) * np.array([1, 1 + 10 ** random.uniform(-6, 1)])
        ticks = axis.ticks(*axis.span(values, 0.05), 8)
        said = np.array([float(label.replace("−", "-")) for label in ticks.values()])
        assert len(ticks) >= 2 and axis.places(said) == pytest.approx(list(ticks), abs=1e-9)


def test_an_axis_spans_what_lies_above_its_floor():
    assert Axis(floor=-50).span(np.array([-3e5, -13, np.nan]), 0) == (-50, -13)
    assert Axis(floor=-50).span(np.array([-np.inf, -20, -13]), 0) == (-20, -13)


def test_a_line_has_a_gap_where_it_has_no_value():
    y = np.ones(101)
    y[40:60] = [np.nan, np.inf, 0, -1] * 5
    _, xs = where_red(Chart("", [Line(np.arange(101.0), y, RED, width=3)], Axis(), Axis(is_logarithmic=True)))
    assert np.diff(np.unique(xs)).max() / np.ptp(xs) == pytest.approx(0.21, abs=0.01)


def test_a_line_is_cut_at_the_limits():
    x = np.array([0.0, 100])
    whole, cut = (where_red(Chart("", [Line(x, x, RED, width=3)], Axis(), Axis(limits=to))) for to in (None, (0, 10)))
    assert np.ptp(cut[1]) / np.ptp(whole[1]) == pytest.approx(0.105, abs=0.015) and cut[0].min() > 5


@pytest.mark.parametrize("y", [[], [5], [0, 0], [np.nan, np.inf], [1e-320, 5e-324], [-1e299, 1e308], [1e15, 1e15 + 1]])
@pytest.mark.parametrize("is_logarithmic", [False, True])
def test_odd_data_still_gives_a_chart(y, is_logarithmic):
    x, y = np.arange(float(len(y))), np.array(y, float)
    chart = Chart("", [Line(x, y, RED)], Axis(), Axis(is_logarithmic=is_logarithmic), [Band(x, y - 1, y + 1, RED)])
    can_be_drawn = (np.isfinite(y) & ((y > 0) | (not is_logarithmic))).any()
    assert bool(len(where_red(chart)[0])) == can_be_drawn


def test_a_gif_gives_its_frames_back():
    random, file = np.random.default_rng(0), io.BytesIO()
    frames = [random.choice(random.integers(0, 2**24, 150), (30, 41)).astype(np.uint32) | 0xFF000000 for _ in range(3)]
    frames[1][:20], frames[2] = frames[0][:20], frames[1]
    images = [QImage(each.data, 41, 30, QImage.Format.Format_RGB32) for each in frames]
    writer = GifWriter(file)
    for image, duration in zip(images, (1000, 120, 2500), strict=True):
        writer.add(image, duration)
    writer.finish()
    read = [
        (np.asarray(each.convert("RGB")), each.info["duration"]) for each in ImageSequence.Iterator(Image.open(file))
    ]
    assert [duration for _, duration in read] == [1000, 120, 2500] and Image.open(file).info["loop"] == 0
    assert all((pixels == rgb(image)).all() for (pixels, _), image in zip(read, images, strict=True))
