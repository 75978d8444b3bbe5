"""Tells a typed map's rows from the titles and remarks around it. A line that may be a row is never passed over."""

import re
from collections.abc import Sequence
from itertools import accumulate
from string import ascii_uppercase

from engine.files.diagnosis import fail, shown
from engine.files.maps.letters import SIGNS, Line
from engine.files.maps.remarks import KIND_NAME
from engine.files.typed import line_place
from engine.language import tr
from engine.world.world import LETTERS

TOKEN = re.compile(r"""[^\s,;|"']+""")
_SIGN, _SIGNS_ONLY = re.compile(f"[{SIGNS}]"), re.compile(f"[{SIGNS}]+")
# Beside a letter that is not ours, a K or a D more likely belongs to a word than to a row.
_COMMON_SIGNS = re.sub("[KDkd]", "", SIGNS)
_LETTERS_IN_A_ROW = re.compile(r"[^\W\d_]{2,}")
_DATE_OR_NUMBER = re.compile(r"[-\d/:.]{0,6}\d{4}[-\d/:.T]{0,20}(?: [\d:]{4,8})?")
_RULE = re.compile(r"[-=_~*]{3,}")


def words_in(text: str) -> list[str]:
    """Runs of letters that no row of ours would hold, even with a slip of the pen."""
    return [word for word in _LETTERS_IN_A_ROW.findall(text) if _is_word(word)]


def _is_word(word: str) -> bool:
    strange = set(word) - set(_COMMON_SIGNS) if set(word) - set(SIGNS) else set()
    is_spoken = not word.isascii() or (re.search("[aeiouy]", word) is not None and len(set(word)) > 1)
    return len(strange) >= (1 if is_spoken else 2)


def is_row(text: str) -> bool:
    """Mostly our letters. A row with a wrong letter or two is still a row, and must be reported."""
    signs = "".join(TOKEN.findall(text))
    return 2 * len(_SIGN.findall(signs)) > len(signs) and not words_in(text)


def split_off_remarks(lines: Sequence[Line]) -> tuple[list[Line], list[Line]]:
    """The lines of the map, with the blank ones around them, and the remarks. With no row, all are remarks."""
    rows = [index for index, line in enumerate(lines) if is_row(line.text)]
    if not rows:
        return [], list(lines)
    for edge in {rows[0], rows[-1]}:
        _check_initials(lines[edge], "".join(lines[index].text for index in rows if index != edge).upper())
    ends = []
    for edge, outside in ((rows[0], range(rows[0] - 1, -1, -1)), (rows[-1], range(rows[-1] + 1, len(lines)))):
        written = [index for index in outside if TOKEN.search(lines[index].text)]
        for index in written:
            _check_remark(lines[index], lines[edge].text, touches=abs(index - edge) == 1)
        ends.append(written[0] if written else outside.stop)
    above, below = ends
    return list(lines[above + 1 : below]), [*lines[: above + 1], *lines[below:]]


def _check_initials(line: Line, others: str) -> None:
    """`SGD` and `DFS` are spelled in our letters. A door that no key opens gives them away."""
    word = line.text.strip().upper()
    if (
        word.isalpha()
        and len(word) > 1
        and "D" in word
        and "K" not in word + others
        and set(word) & set(others) & {*"SG"}
    ):
        cause = tr("{text} may be a title or a row of the map; delete it, or give the map as a list of rows")
        fail(line_place(line.number), cause.format(text=shown(line.text.strip())))


def _check_remark(line: Line, row: str, touches: bool) -> None:
    """`row` is the nearest row of the map."""
    tokens = TOKEN.findall(line.text)
    width = len("".join(TOKEN.findall(row)))
    signs = "".join(tokens)
    if _counts_columns(tokens):
        return
    if words_in(line.text):
        is_wide = width == len(signs) or len(tokens) == len(TOKEN.findall(row)) > 1
        is_doubtful = touches and (_holds_row(tokens, width) or (is_wide and not _reads_as_title(tokens)))
    else:
        is_plain = _DATE_OR_NUMBER.fullmatch(" ".join(tokens)) or _RULE.fullmatch(signs)
        is_doubtful = not is_plain or (touches and len(signs) == width)
    if is_doubtful:
        cause = tr(
            "{text} may be a row of the map, which takes only {letters}; mend it, or delete the line",
            text=shown(line.text.strip()),
            letters=" ".join(LETTERS),
        )
        fail(line_place(line.number), cause)


def _counts_columns(tokens: list[str]) -> bool:
    names = list(tokens[0]) if len(tokens) == 1 else tokens
    by_number = ([str(first + column) for column in range(len(names))] for first in (0, 1))
    return len(names) > 1 and (names in by_number or "".join(names).upper() == ascii_uppercase[: len(names)])


def _holds_row(tokens: list[str], width: int) -> bool:
    """As `Map: S..#` does, or `..G  <- the goal`."""
    for end in (tokens, tokens[::-1]):
        lengths = accumulate(len(token) if _SIGNS_ONLY.fullmatch(token) else width + 1 for token in end)
        if width in lengths:
            return True
    return False


def _reads_as_title(tokens: list[str]) -> bool:
    """Of a line as wide as the map: `Maze` or `col1,col2`, but not `WALL`, `woo.` or `wall,wall`."""
    if len(tokens) > 1:
        return len(set(tokens)) == len(tokens) and not any(map(KIND_NAME.fullmatch, tokens))
    (word,) = tokens
    strange = set(filter(str.isalpha, word)) - set(_COMMON_SIGNS)
    return word.removesuffix(":").isalnum() and not word.isupper() and len(strange) >= (3 if word.isascii() else 2)
