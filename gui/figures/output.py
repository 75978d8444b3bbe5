"""Anything that can be painted, as a PNG, SVG or PDF file or as an image. Any thread may call these."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QImage, QImageWriter, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from engine.errors import InputError
from engine.files.atomic import atomic_write
from engine.language import tr
from gui.figures.svg import self_contained

FORMATS = {".png": "PNG", ".svg": "SVG", ".pdf": "PDF"}
_DOTS_PER_INCH = 96
# An image is twice as sharp as a plain screen, unless that would make it larger than this.
_SHARPNESS, _LARGEST_SHARP_SIDE = 2, 5000


@dataclass(frozen=True)
class Figure:
    draw: Callable[[QPainter, QRectF], None]  # fills the whole rectangle; in an SVG, clipping has no effect
    size: QSize  # in the pixels of a plain screen
    title: str = ""  # for the file's properties

    @property
    def side(self) -> int:
        return max(self.size.width(), self.size.height())


def save_figure(figure: Figure, path: Path, side: int | None = None) -> None:
    """The suffix chooses the format. `side` enlarges or shrinks it, so that its longer side has that many pixels."""
    encoders = {".png": png_of, ".svg": _svg, ".pdf": _pdf}
    check_suffix(path, *encoders)
    with atomic_write(path) as file:
        file.write(encoders[path.suffix.lower()](figure, side))


def check_suffix(path: Path, *suffixes: str) -> None:
    if path.suffix.lower() not in suffixes:
        raise InputError(tr("{path}: the name must end in one of {endings}", path=path, endings=", ".join(suffixes)))


def image_of(figure: Figure, side: int | None = None) -> QImage:
    zoom = side / figure.side if side else _SHARPNESS if figure.side * _SHARPNESS <= _LARGEST_SHARP_SIDE else 1
    # Small print is more readable shrunk than drawn small.
    density = max(zoom, 1)
    image = QImage(figure.size * density, QImage.Format.Format_RGB32)
    image.fill("white")
    image.setDevicePixelRatio(density)
    _paint(figure, image, 1, QSizeF(image.size()) / density)
    image.setDevicePixelRatio(1)
    if zoom < 1:
        image = image.scaled(
            (figure.size * zoom).expandedTo(QSize(1, 1)), mode=Qt.TransformationMode.SmoothTransformation
        )
    dots_per_metre = round(_DOTS_PER_INCH * zoom / 0.0254)
    image.setDotsPerMeterX(dots_per_metre)
    image.setDotsPerMeterY(dots_per_metre)
    return image


def _paint(figure: Figure, device: QPaintDevice, zoom: float, size: QSizeF) -> None:
    with QPainter(device) as painter:
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.LosslessImageRendering)
        painter.scale(zoom, zoom)
        figure.draw(painter, QRectF(QPointF(), size))


def png_of(figure: Figure, side: int | None) -> bytes:
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(image_of(figure, side))
    return bytes(buffer.data().data())


def _svg(figure: Figure, side: int | None) -> bytes:
    # Qt's SVG 1.1 can clip, but does not undo a clip within a clip, and so hides the rest of the picture.
    buffer = QBuffer()
    generator = QSvgGenerator()
    generator.setOutputDevice(buffer)
    generator.setResolution(_DOTS_PER_INCH)
    generator.setSize(figure.size * (side / figure.side if side else 1))
    generator.setViewBox(QRectF(QPointF(), figure.size))
    generator.setTitle(figure.title)
    generator.setDescription(tr("Gridworld Studio"))
    _paint(figure, generator, 1, QSizeF(figure.size))
    return self_contained(memoryview(buffer.data()))  # type: ignore[arg-type]


def _pdf(figure: Figure, side: int | None) -> bytes:
    buffer = QBuffer()
    zoom = side / figure.side if side else 1
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    points = (figure.size * (zoom * 72 / _DOTS_PER_INCH)).expandedTo(QSize(1, 1))
    writer.setPageSize(QPageSize(points, "", QPageSize.SizeMatchPolicy.ExactMatch))
    writer.setPageMargins(QMarginsF())
    writer.setResolution(_DOTS_PER_INCH)
    writer.setTitle(figure.title)
    writer.setCreator(tr("Gridworld Studio"))
    _paint(figure, writer, zoom, QSizeF(figure.size))
    return bytes(buffer.data().data())
