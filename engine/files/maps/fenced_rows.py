"""A maze drawn with thin walls: corners as +, and walls as - and |."""

import math
import re

import numpy as np

from engine.files.diagnosis import fail
from engine.files.maps.letters import Line, cells_of, joined
from engine.files.maps.titles import is_row
from engine.files.maps.typed_rows import second_map
from engine.files.typed import line_place
from engine.language import tr
from engine.world.edits import check_shape
from engine.world.fences import DOWN, RIGHT, as_layer
from engine.world.world import World

_RULE = re.compile(r" *\+[-+= ]*\+ *")


def fenced_map(text: str) -> tuple[World, list[Line]] | None:
    """The map and the remarks around it. None if the text holds no such drawing."""
    lines = [Line(*each) for each in enumerate(text.split("\n"), 1)]
    ruled = [index for index, line in enumerate(lines) if _RULE.fullmatch(line.text)]
    if len(ruled) < 2:
        return None
    remarks = [*lines[: ruled[0]], *lines[ruled[-1] + 1 :]]
    for remark in remarks:
        if is_row(remark.text) or remark.text.lstrip().startswith("|"):
            fail(line_place(remark.number), second_map())
    drawing = lines[ruled[0] : ruled[-1] + 1]
    rules, rows = drawing[::2], drawing[1::2]
    for line in rules:
        if not re.fullmatch(r"[-+=| ]+", line.text) or len(rows) == len(rules):
            fail(line_place(line.number), tr("a line of + and - must follow each row of cells"))

    posts = _posts(drawing)
    check_shape(len(rows), len(posts) - 1)
    spans = [slice(left + 1, left + posts.step) for left in posts[:-1]]
    cells = cells_of([joined(row.number, [row.text[span] for span in spans]) for row in rows])
    sides = np.zeros(cells.shape, np.uint8)
    for index, (row, below) in enumerate(zip(rows, rules[1:], strict=True)):
        marks = [row.text[post : post + 1].strip() for post in posts]
        if set(marks) - {"|", ""} or row.text[: posts[0]].strip() or row.text[posts[-1] + 1 :].strip():
            fail(line_place(row.number), tr("this row does not line up with the + above it"))
        sides[index, :-1] = np.array([bool(mark) for mark in marks[1:-1]]) * RIGHT
        sides[index] |= np.array([bool(below.text[span].strip()) for span in spans]) * np.uint8(DOWN)
    sides[-1] &= RIGHT
    # With a wall on every side of every cell, the lines are those of a table.
    is_table = (sides[:, :-1] & RIGHT).all() and (sides[:-1] & DOWN).all()
    return World(cells, layers={} if is_table or not sides.any() else {"fence": as_layer(sides)}), remarks


def _posts(drawing: list[Line]) -> range:
    """The columns of the text in which corners stand."""
    columns = {found.start() for line in drawing[::2] for found in re.finditer(r"\+", line.text)}
    step = math.gcd(*(column - min(columns) for column in columns))
    if step < 2:
        fail(line_place(drawing[0].number), tr("the + must be evenly spaced, and line up from row to row"))
    return range(min(columns), max(columns) + 1, step)
