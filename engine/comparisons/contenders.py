"""Who takes part: contenders as the user states them, and the entrants that a sweep makes of them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from msgspec import Struct, structs

from engine.algorithms.catalogue import find
from engine.algorithms.core.algorithm import Algorithm
from engine.algorithms.core.settings import Setting, Settings, Value, did_you_mean, resolve
from engine.errors import InputError
from engine.files.diagnosis import fail, shown
from engine.files.reading import convert
from engine.files.world_reading import check_named_actions
from engine.language import later, tr
from engine.runs.run import Change
from engine.theory.parameter_sweep import PARAMETERS, parameter_range, with_parameter
from engine.world import edits
from engine.world.actions import checked_actions, proper_name
from engine.world.rules import Probability, Rewards, Rules, symbols
from engine.world.world import World

MAX_CONTENDERS = 4
MAX_SWEPT_VALUES = 12

WORLD_LABELS = {
    "gamma": "γ",
    "actions": later("Actions"),
    "goal_ends": later("Goal ends the episode"),
    "reward_on": later("Reward on"),
    "slip": later("Slip"),
    "slip_to": later("Slip to"),
    "gusty": later("Gusty wind"),
    "bump_adds": later("A bump adds to the reward"),
    "wrap": later("Joined edges"),
    "coins_end": later("The last coin ends the episode"),
    "coin": later("Coin reward"),
    "key": later("Key reward"),
    "floor": later("Floor reward"),
    "goal": later("Goal reward"),
    "forbidden": later("Forbidden reward"),
    "hole": later("Hole reward"),
    "cliff": later("Cliff reward"),
    "boundary": later("Boundary reward"),
    "wall": later("Wall reward"),
}


class Contender(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    algorithm: str
    settings: dict[str, Value] = {}
    label: str = ""  # Left empty, it says how this one differs from the others.
    # Where its world differs from the comparison's.
    gamma: Probability | None = None
    rules: dict[str, Any] = {}
    rewards: dict[str, Any] = {}

    def world(self, shared: World) -> World:
        if self.gamma is None and not self.rules and not self.rewards:
            return shared
        rules = _overlaid(shared.rules, self.rules, "rules")
        rewards = _overlaid(shared.rewards, self.rewards, "rewards")
        actions = checked_actions(proper_name(name, shared.rules.actions) for name in rules.actions)
        rules = structs.replace(rules, actions=actions)
        outcomes = shared.outcomes.renumbered(shared.rules.actions, actions)
        check_named_actions(replace(shared, rules=rules, outcomes=outcomes))
        gamma = shared.gamma if self.gamma is None else self.gamma
        return edits.changed(shared, gamma=gamma, rules=rules, rewards=rewards)

    def playing_in(self, own: World, shared: World) -> Contender:
        """This contender, with the rules of `own` wherever they differ from the shared ones."""
        return structs.replace(
            self,
            gamma=None if own.gamma == shared.gamma else own.gamma,
            rules=_differences(own.rules, shared.rules),
            rewards=_differences(own.rewards, shared.rewards),
        )


def _overlaid(shared: Rules | Rewards, changes: Mapping[str, Any], place: str) -> Any:
    return convert(structs.asdict(shared) | {key.lower(): value for key, value in changes.items()}, type(shared), place)


def _differences(own: Struct, shared: Struct) -> dict[str, Any]:
    return {key: value for key, value in structs.asdict(own).items() if value != getattr(shared, key)}


class Sweep(Struct, frozen=True, forbid_unknown_fields=True):
    """Each contender that has the setting runs once for each value."""

    setting: str
    values: tuple[Value, ...]


def listed_values(text: str) -> tuple[str, ...]:
    """The values in a typed list."""
    return tuple(re.findall(r"[^\s,;，；、]+", text))


@dataclass(frozen=True)
class Entrant:
    """One curve of a comparison."""

    contender: int
    world: World
    algorithm: Algorithm[Any]
    settings: Settings  # complete
    swept: Value | None = None
    label: str = ""
    family: str = ""  # the label without the swept value
    change: Change | None = None


def sweepable(contenders: Sequence[Contender]) -> dict[str, Setting]:
    """What can be swept, by name: the contenders' settings, then γ, the slip and the rewards."""
    settings = {each.name: each for contender in contenders for each in find(contender.algorithm).settings}
    for name in PARAMETERS:
        low, high = parameter_range(name)
        settings[name] = Setting(name, WORLD_LABELS[name], "", default=0.0, low=low, high=high)
    return settings


def entrants_of(world: World, contenders: Sequence[Contender], sweep: Sweep | None) -> tuple[Entrant, ...]:
    if not 1 <= len(contenders) <= MAX_CONTENDERS:
        fail("contenders", tr("there are {count}, and a comparison takes two to four", count=len(contenders)))
    plain = []
    for index, contender in enumerate(contenders):
        try:
            algorithm = find(contender.algorithm)
            settings = resolve(algorithm.settings, contender.settings)
            plain.append(Entrant(index, contender.world(world), algorithm, settings))
        except InputError as error:
            fail(f"contenders[{index}]", str(error))
    if sweep and sweep.setting not in (known := list(sweepable(contenders))):
        hint = did_you_mean(sweep.setting, known)
        fail("sweep", tr("no contender has the setting {name}; {hint}", name=shown(sweep.setting), hint=hint))
    if sweep and not 1 <= len(sweep.values) <= MAX_SWEPT_VALUES:
        fail("sweep", tr("list from 1 to {limit} values", limit=MAX_SWEPT_VALUES))
    groups = [_swept(each, contenders[each.contender], sweep) if sweep else [each] for each in plain]
    if sum(map(len, groups)) < 2:
        fail("contenders", tr("one run is no comparison; add a contender, or sweep a setting"))
    names = _family_names([group[0] for group in groups], contenders, sweep.setting if sweep else "")
    return tuple(
        replace(each, label=_label(each, name, sweep, len(groups) == 1), family=name)
        for group, name in zip(groups, names, strict=True)
        for each in group
    )


def _swept(entrant: Entrant, contender: Contender, sweep: Sweep) -> list[Entrant]:
    name = sweep.setting
    found = []
    if (setting := sweepable([contender]).get(name)) is None:
        return [entrant]
    try:
        values = [setting.parse(value) for value in sweep.values]
    except InputError as error:
        fail("sweep", str(error))
    if len(set(values)) < len(values):
        fail("sweep", tr("a value is listed twice"))
    for value in values:
        if name in PARAMETERS:
            found.append(replace(entrant, world=with_parameter(entrant.world, name, float(value)), swept=value))
        else:
            settings = resolve(entrant.algorithm.settings, {**contender.settings, name: value})
            found.append(replace(entrant, settings=settings, swept=value))
    return found


def _label(entrant: Entrant, family: str, sweep: Sweep | None, is_only_family: bool) -> str:
    if sweep is None or entrant.swept is None:
        return family
    swept = facts(entrant)[sweep.setting]
    return swept if is_only_family else f"{family}, {swept}"


def _family_names(entrants: Sequence[Entrant], contenders: Sequence[Contender], swept: str) -> list[str]:
    """The algorithm, and what sets each apart: its rules from all others, its settings from those of its algorithm."""
    described = [facts(each) for each in entrants]
    names = []
    for entrant, own in zip(entrants, described, strict=True):
        rivals = [(each.algorithm is entrant.algorithm, other) for each, other in zip(entrants, described, strict=True)]
        differences = [
            fact
            for key, fact in own.items()
            if key != swept and any(other[key] != fact for is_alike, other in rivals if is_alike or key in WORLD_LABELS)
        ]
        title = [] if differences and all(is_alike for is_alike, _ in rivals) else [tr(entrant.algorithm.title)]
        names.append(contenders[entrant.contender].label.strip() or ", ".join(title + differences))
    return [f"{name} ({index + 1})" if names.count(name) > 1 else name for index, name in enumerate(names)]


def unlabelled_differences(entrants: Sequence[Entrant], sweep: Sweep | None) -> str:
    """A label compares settings only within one algorithm, and one that the user wrote compares nothing."""
    families = {each.family: facts(each) for each in entrants}
    lines = []
    for family, own in families.items():
        differing = [
            fact
            for key, fact in own.items()
            if any(other.get(key, fact) != fact for other in families.values())
            and not (sweep and key == sweep.setting)
            and fact not in family
        ]
        if differing:
            lines.append(tr("{run}: {settings}.", run=family, settings=", ".join(differing)))
    return " ".join(lines)


def facts(entrant: Entrant) -> dict[str, str]:
    """Each of its settings and rules, in words."""
    found = {}
    for setting in entrant.algorithm.settings:
        symbol = setting.label.rpartition(" ")[2]  # Where a label ends in its symbol, that is name enough.
        name = symbol if len(symbol) == 1 else tr(setting.label)
        found[setting.name] = f"{name} = {spelled(entrant.settings[setting.name], setting)}"
        if setting.decay and entrant.settings[setting.decay]:
            found[setting.name] = tr("{setting} at first", setting=found[setting.name])
    world = entrant.world
    rules = {"gamma": world.gamma, **structs.asdict(world.rules), **structs.asdict(world.rewards)}
    return found | {key: f"{tr(WORLD_LABELS[key])} = {spelled(value)}" for key, value in rules.items()}


def spelled(value: object, setting: Setting | None = None) -> str:
    if setting and setting.choices:
        return tr(setting.choices[str(value)])
    if setting and setting.zero_means and not value:
        return tr(setting.zero_means)
    if isinstance(value, bool):
        return tr("yes") if value else tr("no")
    if isinstance(value, tuple):
        return symbols(value)
    return tr("none") if value is None else f"{value:.12g}" if isinstance(value, int | float) else tr(str(value))
