"""What the words around a map say of its MDP. γ and FrozenLake's arguments are read; any other rule is refused."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple, NoReturn

from engine.errors import InputError
from engine.files.diagnosis import fail, shown
from engine.files.maps.letters import SIGNS, Line
from engine.files.typed import line_place
from engine.language import tr
from engine.limits import MAX_REWARD
from engine.world import edits
from engine.world.rules import PRESETS
from engine.world.world import World

_KIND_NAMES = {
    ".F": "floor|empty|free|frozen|空地|地面",
    "S": "start|起点",
    "G": "goal|target|目标|终点",
    "#": "walls?|obstacles?|blocked|墙壁?|障碍物?",
    "X": "forbidden|禁区",
    "H": "holes?|pits?|traps?|陷阱",
    "C": "cliffs?|悬崖",
    "$": "coins?|food|dots?|金币",
    "K": "keys?|钥匙",
    "D": "doors?|门",
    "": "ghosts?",
}
KIND_NAME = re.compile("|".join(_KIND_NAMES.values()), re.IGNORECASE)
_IS = r"""['"]?\s*+(?:[=:]|is\b|are\b|marks?\b|means?\b|为|是|表示)\s*+"""
_LEGEND = re.compile(rf"(?<![\w#.])([{SIGNS}]){_IS}(?:an? |the )?['\"]?((?i:{KIND_NAME.pattern}))(?![a-z])")
# Other maps use these two for all sorts of things, such as a danger or a destination.
_ITEM_LEGEND = re.compile(rf"(?<![\w#.])([KD]){_IS}(?:an? |the )?(?:locked )?['\"]?([^\W\d]{{2,}})")
_NUMBER = r"[-+]?(?:\d{1,12}(?:[.,]\d{1,20}(?!,\d)|\.)?|\.\d{1,20})(?:e[-+]?\d{1,2})?"
_AMOUNT = rf"{_NUMBER}(?: ?/ ?{_NUMBER})?%?"
_GAMMA = r"gamma|γ|discount(?:[ _]?(?:factor|rate))?|折扣(?:因子|率|系数)?"
_RULE_WORD = re.compile(
    rf"{_GAMMA}|slip|nois|wind(?!ow)|reward|penalt|cost|prob(?!lem)|stochastic|termina|success|奖励|惩罚|打滑|概率|噪声|风",
    re.IGNORECASE,
)
_STATEMENT = re.compile(
    rf"(?<![\w#.])(?P<name>{_GAMMA}|\w{{1,40}}?|[#.])(?P<sign>{_IS}|[ ,;\t]++(?=[-+]|\d*[.,%]))"
    rf"(?P<value>{_AMOUNT}|true\b|false\b|[\[(][-+\d., ]++[\])])",
    re.IGNORECASE,
)
_LAKE_PRESET = PRESETS["FrozenLake"]
_LAKE_ARGUMENTS = ("is_slippery", "success_rate", "reward_schedule")
_LAKE = re.compile(r"""make\w*\(\s*['"]FrozenLake|FrozenLakeEnv\(|is_slippery""")
_HARMLESS = re.compile(r"(?i).*(seed|steps|episodes|size|rows|columns|cols|width|height|alpha|epsilon|theta)")


class _Value(NamedTuple):
    line: Line
    text: str


@dataclass(frozen=True)
class Stated:
    gamma: float | None = None
    slip: float | None = None  # None unless the map is FrozenLake's
    rewards: tuple[float, ...] = (1.0, 0.0, 0.0)  # FrozenLake's: the goal, a hole, the ice

    def applied_to(self, world: World) -> World:
        if self.slip is not None:
            lake = edits.changed(edits.with_preset(world, _LAKE_PRESET), gamma=world.gamma)
            rewards = dict(zip(("goal", "hole", "floor"), self.rewards, strict=True))
            world = edits.with_rewards(edits.with_rules(lake, slip=self.slip), **rewards)
        return world if self.gamma is None else edits.changed(world, gamma=self.gamma)


def stated_in(remarks: Sequence[Line], legend: Mapping[str, str]) -> Stated:
    is_lake = bool(_LAKE.search("\n".join(line.text for line in remarks)))
    values: dict[str, _Value] = {}
    for line in remarks:
        _check_legend(line, legend)
        for name, value in _statements(line):
            if name != "gamma" and not (is_lake and name in _LAKE_ARGUMENTS):
                _refuse(line)
            if values.setdefault(name, _Value(line, value)).text != value:
                fail(line_place(line.number), tr("{name} is given twice, with different values", name=name))
    gamma = _amount(values["gamma"], 0, 1) if "gamma" in values else None
    if not is_lake:
        return Stated(gamma)
    slip = 1 - _amount(values["success_rate"], 0, 1) if "success_rate" in values else _LAKE_PRESET.rules.slip
    stated = Stated(gamma, slip if _is_true(values.get("is_slippery")) else 0.0)
    return replace(stated, rewards=_schedule(values["reward_schedule"])) if "reward_schedule" in values else stated


def _statements(line: Line) -> Iterator[tuple[str, str]]:
    """Each `name = value`, and each `name: value` whose name is a rule's or a cell's. `Week: 3` is a title."""
    for name in _LAKE_ARGUMENTS:
        if re.search(rf"{name}['\"]?\s*[=:]\s*+(?!(?i:true|false)|[-+.\d(\[])", line.text):
            _refuse(line)  # Its value is a variable.
    for found in _STATEMENT.finditer(line.text):
        name = found["name"]
        is_assigned = "=" in found["sign"]
        names_cell = found["sign"].strip(" ,;\t") and (name in tuple(SIGNS) or KIND_NAME.fullmatch(name))
        if re.fullmatch(_GAMMA, name, re.IGNORECASE):
            yield "gamma", found["value"]
        elif _RULE_WORD.search(name) or names_cell or (is_assigned and not _HARMLESS.fullmatch(name)):
            yield name, found["value"].lower()


def _check_legend(line: Line, legend: Mapping[str, str]) -> None:
    for letter, word in _LEGEND.findall(line.text) + _ITEM_LEGEND.findall(line.text):
        kinds = (letters for letters, names in _KIND_NAMES.items() if re.match(names, word, re.IGNORECASE))
        ours = next(kinds, "")
        if letter in legend and not ours:
            continue
        if legend.get(letter, letter).upper() not in ours:
            cause = tr("this says that {letter} is {word}, but here it has another meaning; see the manual's letters")
            fail(line_place(line.number), cause.format(letter=letter, word=shown(word)))


def _is_true(value: _Value | None) -> bool:
    if value and value.text not in ("true", "false", "1", "0"):
        _refuse(value.line)
    return value is None or value.text in ("true", "1")


def _schedule(value: _Value) -> tuple[float, ...]:
    parts = re.findall(r"[-+\d.]+", value.text)
    if len(parts) != len(Stated.rewards):
        _refuse(value.line)
    return tuple(_amount(_Value(value.line, part), -MAX_REWARD, MAX_REWARD) for part in parts)


def _amount(value: _Value, least: float, most: float) -> float:
    above, _, below = value.text.replace(",", ".").removesuffix("%").partition("/")
    try:
        number = float(Fraction(above) / Fraction(below or 1) / (100 if value.text.endswith("%") else 1))
    except ValueError, ZeroDivisionError:
        _refuse(value.line)
    if not least <= number <= most:
        cause = tr("{value} is outside {least:g} to {most:g}", value=value.text, least=least, most=most)
        fail(line_place(value.line.number), cause)
    return number


def _refuse(line: Line) -> NoReturn:
    cause = tr(
        "{text} states a rule that cannot be read from a text map; delete it, and set the rule in the window or in a "
        "world file",
        text=shown(line.text.strip()),
    )
    raise InputError(f"{line_place(line.number)}: {cause}")
