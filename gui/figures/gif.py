"""Writes a GIF a frame at a time. Pillow's own `save` would keep them all in memory."""

from typing import BinaryIO

import numpy as np
from PIL import GifImagePlugin, Image
from PySide6.QtGui import QImage

from engine.arrays import Array

# A frame has 256 colours. The commonest are kept exactly, so that flat areas show no trace of earlier frames.
_EXACT, _UNCHANGED = 128, 255


class GifWriter:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._before: Array | None = None

    def add(self, image: QImage, milliseconds: int) -> None:
        """All frames have one size, and 32 bits a pixel. Only the pixels that have changed are stored."""
        pixels = np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), image.width()).copy()
        is_new = np.ones(pixels.shape, bool) if self._before is None else pixels != self._before
        indices = np.full(pixels.shape, _UNCHANGED, np.uint8)
        indices[is_new], palette = _indexed(pixels[is_new])
        frame = Image.fromarray(indices)
        frame.putpalette(palette.tobytes())
        options = {"duration": milliseconds, "disposal": 1}
        if self._before is None:
            self._file.writelines(GifImagePlugin.getheader(frame.copy(), info={"loop": 0})[0])
        else:
            options |= {"transparency": _UNCHANGED, "include_color_table": True}
        self._file.writelines(parts := GifImagePlugin.getdata(frame, (0, 0), **options))
        parts.clear()  # Pillow's list outlives the call until the next garbage collection.
        self._before = pixels

    def finish(self) -> None:
        self._file.write(b";")


def _indexed(pixels: Array) -> tuple[Array, Array]:
    """Each pixel's place in a palette, and the palette."""
    colours, counts = np.unique(pixels, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    channels = (colours[order, None] >> [16, 8, 0] & 255).astype(np.uint8)
    palette, places = np.zeros((256, 3), np.uint8), np.zeros(len(colours), np.uint8)
    exact = min(len(colours), _EXACT)
    palette[:exact] = channels[:exact]
    places[order[:exact]] = np.arange(exact)
    if len(colours) > exact:
        # The colour bar's shades must weigh more than the stray blends at the edges of letters.
        weights = np.minimum(counts[order[exact:]], 20)
        rest = Image.fromarray(channels[exact:].repeat(weights, axis=0)[None]).quantize(_UNCHANGED - exact, kmeans=1)
        blends = np.reshape(rest.getpalette() or [], (-1, 3))
        palette[exact : exact + len(blends)] = blends
        places[order[exact:]] = np.asarray(rest)[0, weights.cumsum() - 1] + exact
    return places[np.searchsorted(colours, pixels)], palette
