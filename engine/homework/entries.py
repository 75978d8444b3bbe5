"""What one field of an answer can be: a number, some actions, a state's label, or nothing."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from engine.arrays import Floats
from engine.files.typed import spelled_number
from engine.world.rules import ARROW, MAX_ACTIONS, Action

# What people put in a wall or an ending cell, and how a value that does not settle is written.
_NOTHING = re.compile(
    r"[-#.*_/?xghcstwkd$■█]?|-+|#+|x+|-?nan|none|null|n/?a|#n/a|wall|goal|hole|cliff|end|exit|term(inal)?|undefined"
    r"|无定义|无|墙|目标|终点|陷阱|悬崖"
)
_SPELLINGS: dict[Action, str] = {
    "up": r"up north u n ^ 上 向上 北 ⬆ ▲ ⇧ \uparrow",
    "right": r"right east r e > -> 右 向右 东 ➡ ▶ ► ⇨ \rightarrow \to",
    "down": r"down south d v 下 向下 南 ⬇ ▼ ⇩ \downarrow",
    "left": r"left west l w < <- 左 向左 西 ⬅ ◀ ◄ ⇦ \leftarrow",
    "up-right": r"up-right up_right upright northeast 右上 \nearrow",
    "down-right": r"down-right down_right downright southeast 右下 \searrow",
    "down-left": r"down-left down_left downleft southwest 左下 \swarrow",
    "up-left": r"up-left up_left upleft northwest 左上 \nwarrow",
    "stay": r"stay still o · • ● ◯ ⊙ ↺ ↻ 原地 不动 原地不动 保持不动 停留 停 \circ \bigcirc",
}
_MEANING = {word: action for action, words in _SPELLINGS.items() for word in (*words.split(), ARROW[action])}
_DIAGONAL_LETTERS: dict[str, Action] = {
    word: action
    for action, words in zip(list(_SPELLINGS)[4:8], ("ur ne", "dr se", "dl sw", "ul nw"), strict=True)
    for word in words.split()
}
_ACTION_WORD = re.compile("|".join([r"a_?\{?\d\d?\}?", *map(re.escape, sorted(_MEANING, key=len, reverse=True)), "s"]))
_BETWEEN_ACTIONS = re.compile(r"\bor\b|[\s/,+|或\ufe0f]")
_STATE = re.compile(r"(?:s|state|状态)?[ _]?\{?(\d{1,7})\}?(?:\.0*)?:?", re.IGNORECASE)
_POSITION = re.compile(r"r(\d{1,4})c(\d{1,4}):?", re.IGNORECASE)
_LINE_NAME = re.compile(r"(?:r|row|y|行|第)?[ _=]?\d{1,4}行?:?", re.IGNORECASE)


def with_numbered_actions(text: str, actions: Sequence[Action]) -> str:
    """Each named action becomes the books' a1, a2, ..., since a name may hold anything. Numbers stay."""
    names = {
        name.lower(): f"a{n}" for n, name in enumerate(actions, 1) if name not in ARROW and not spelled_number(name)
    }
    if not names:
        return text
    pattern = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.sub(rf"(?i)(?<![\w-])(?:{pattern})(?![\w-])", lambda found: names.get(found[0].lower(), found[0]), text)


def is_nothing(field: str) -> bool:
    return bool(_NOTHING.fullmatch(field.lower()))


def is_label(field: str) -> bool:
    return bool(_STATE.fullmatch(field) or _POSITION.fullmatch(field) or _LINE_NAME.fullmatch(field))


def state_label(field: str) -> int | None:
    """The 3 of `s3`, `state 3` or `3`."""
    return int(found[1]) if (found := _STATE.fullmatch(field)) else None


def position_label(field: str) -> tuple[int, int] | None:
    return (int(found[1]), int(found[2])) if (found := _POSITION.fullmatch(field)) else None


def action_number(field: str) -> int | None:
    return int(found[1]) if (found := re.fullmatch(r"(-1|[1-6]?\d)(?:[.,]0*(?:e\+00)?)?", field)) else None


@lru_cache(maxsize=1024)
def _action_words(field: str) -> tuple[str, ...]:
    parts = _BETWEEN_ACTIONS.split(field.lower())
    words = [word for part in parts for word in _ACTION_WORD.findall(part)]
    # An ordinary word can be spelled with the actions' initials, but seldom without using one twice.
    return tuple(words) if "".join(words) == "".join(parts) and len(set(words)) == len(words) <= MAX_ACTIONS else ()


def is_action(field: str) -> bool:
    return bool(_action_words(field)) or action_number(field) in range(-1, 10)


def named_actions(field: str, actions: Sequence[Action], compass: bool = False) -> list[int] | None:
    """Indices into `actions`, or None unless it names only those. With `compass`, S is south; otherwise it is stay."""
    if field in actions:
        return [actions.index(field)]
    if _DIAGONAL_LETTERS.get(field.lower()) in actions:
        return [actions.index(_DIAGONAL_LETTERS[field.lower()])]
    meanings = {**_MEANING, "s": "down" if compass else "stay", **{f"a{n}": a for n, a in enumerate(actions, 1)}}
    named = [meanings.get(word) or meanings.get(re.sub("[_{}]", "", word)) for word in _action_words(field)]
    return [actions.index(each) for each in named] if named and set(named) <= set(actions) else None


def uses_compass(fields: Sequence[str]) -> bool:
    return any(field.lower() in ("n", "e") for field in fields)


def column_actions(names: Sequence[str], actions: Sequence[Action]) -> list[int] | None:
    """For each action, the column that its name heads. None unless each heads exactly one."""
    compass = uses_compass(names)
    bare = [re.sub(r"(?i)^q[_ (]+(?:s, ?)?|^a\d ?[(:] ?|\)$", "", name) for name in names]
    named = [named_actions(name, actions, compass) for name in bare]
    if named[:1] != [None] and names[0].lower() == "s" and len(names) > len(actions):
        named[0] = None  # the column of states
    wanted = [[action] for action in range(len(actions))]
    return [named.index(each) for each in wanted] if all(named.count(each) == 1 for each in wanted) else None


def numbers_and_places(fields: Iterable[str]) -> tuple[Floats, Floats]:
    """Each field's number or NaN, and the power of ten of its last written digit."""
    spelled = [number or "nan" for number in map(spelled_number, fields)]
    places = [_place(number) if "e" in number else -len(number.partition(".")[2]) for number in spelled]
    return np.fromiter(map(float, spelled), np.float64), np.array(places, np.float64)


def _place(number: str) -> int:
    digits, _, exponent = number.partition("e")
    return int(exponent) - len(digits.partition(".")[2])


def rounding(numbers: Floats, places: Floats) -> Floats:
    """How far each number may be from what was rounded to give it.

    Programs drop final zeros, so the 9 beside a 7.29 means 9.00. The table as a whole shows how many decimals, or how
    many significant digits, were kept. A shorter number such as 5.8 is still taken as rounded where it ends.
    """
    written = np.isfinite(numbers)
    nonzero = written & (numbers != 0)
    if not written.any():
        return np.zeros(numbers.shape)
    leading = np.floor(np.log10(np.abs(numbers), where=nonzero, out=np.full(numbers.shape, -np.inf)))
    digits = leading - places + 1
    by_table = np.maximum(places[written].min(), leading + 1 - digits[nonzero].max(initial=1))
    stands_alone = (digits > 1) & (numbers != np.round(numbers))
    last = np.minimum(np.where(stands_alone, places, np.minimum(places, by_table)), 0)
    # 9 is not 8.5: whole numbers are too often meant exactly for a half to count as rounding.
    return np.where(written, np.where(last == 0, 0.48, 0.5 * 10.0**last), 0.0)
