"""Settings describe themselves. The form, the command line and the kernels' record are all built from this."""

import difflib
import math
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace

import numpy as np

from engine.arrays import Record, record_type
from engine.errors import InputError
from engine.language import tr

Value = bool | int | float | str
Settings = Mapping[str, Value]

_TRUTHS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


@dataclass(frozen=True)
class Setting:
    name: str
    label: str
    help: str
    _: KW_ONLY
    default: Value  # Its type is the setting's type.
    low: float = 0
    high: float = 1
    choices: Mapping[str, str] = field(default_factory=dict)  # name -> label
    zero_means: str = ""  # what the form shows for 0, where 0 is special
    common: bool = False  # shown without unfolding
    restarts: bool = False  # changing it starts a new run
    # Whoever sets this one, and not its decay, means a constant.
    decay: str = ""

    def parse(self, given: object) -> Value:
        text = str(given).strip().lower()
        if self.choices:
            if text in self.choices:
                return text
            expected = tr("one of {choices}", choices=", ".join(self.choices))
        elif isinstance(self.default, bool):
            if text in _TRUTHS:
                return _TRUTHS[text]
            expected = tr("true or false")
        else:
            whole = isinstance(self.default, int)
            number = _number(text)
            if self.low <= number <= self.high and not (whole and number % 1):
                return int(number) if whole else number
            expected = tr("a whole number from {low} to {high}") if whole else tr("a number from {low} to {high}")
            expected = expected.format(low=f"{self.low:.12g}", high=f"{self.high:.12g}")
        raise InputError(
            tr("setting {name}: {given} is not {expected}", name=self.name, given=repr(given), expected=expected)
        )


def with_defaults(*described: Setting, **defaults: Value) -> tuple[Setting, ...]:
    return tuple(replace(each, default=defaults.get(each.name, each.default)) for each in described)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def did_you_mean(name: str, known: Sequence[str]) -> str:
    if close := difflib.get_close_matches(name.lower(), known, 1):
        return tr("did you mean {name}?", name=close[0])
    return tr("choose from {choices}", choices=", ".join(known))


def resolve(described: Sequence[Setting], given: Mapping[str, object]) -> dict[str, Value]:
    """Every setting's value: the checked given one, or the default."""
    by_name = {setting.name: setting for setting in described}
    values = {setting.name: setting.default for setting in described}
    for name, value in given.items():
        if name not in by_name:
            hint = did_you_mean(name, list(by_name))
            raise InputError(
                tr("setting {name}: this algorithm has no such setting; {hint}", name=repr(name), hint=hint)
            )
        values[name] = by_name[name].parse(value)
        if (decay := by_name[name].decay) and decay not in given:
            values[decay] = by_name[decay].parse(0)
    return values


def as_record(described: Sequence[Setting], values: Settings, derived: Settings) -> Record:
    """For kernels. A choice becomes a flag for each option, such as `starts_is_anywhere`."""
    fields: dict[str, Value] = {}
    for each in described:
        if each.choices:
            fields |= {
                f"{each.name}_is_{option}".replace("-", "_"): values[each.name] == option for option in each.choices
            }
        else:
            fields[each.name] = type(each.default)(values[each.name])
    fields |= derived
    return np.array([tuple(fields.values())], record_type(**{name: type(each) for name, each in fields.items()}))[0]
