"""The optimum as one parameter moves: the start's value, and each point where the optimal policy has to change.

Values are linear in a reward, so a policy that is optimal at two of its settings is optimal between them, and bisection
misses nothing. In γ and slip a policy can leave and return, so the sweep also probes where an action nearly overtakes.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Floats, Mask
from engine.errors import InputError
from engine.exact.graph import cells_of, reaching
from engine.exact.iteration import CLASSROOM, Checkpoint
from engine.exact.solver import solve
from engine.language import tr
from engine.limits import MAX_REWARD
from engine.mdp.compiler import compile_world
from engine.world import edits
from engine.world.rules import Rewards
from engine.world.world import World

PARAMETERS: tuple[str, ...] = ("gamma", "slip", *Rewards.__struct_fields__)

_RESOLUTION = 5e-7
_MOST_POINTS, _FEWEST_POINTS = 101, 5
# The work allowed, and what any solution costs however small, both in outcomes.
_WORK, _OVERHEAD = 40_000_000, 2500


@dataclass(frozen=True, eq=False)
class ParameterSweep:
    name: str
    xs: Floats  # ascending, from low to high, denser around the changes
    start_values: Floats  # may hold ±∞ and NaN at γ = 1
    changes: Floats  # ascending, strictly inside the range
    complete: bool  # False: the work ran out, and there are more changes than those listed


class _Sample(NamedTuple):
    x: float
    best: Mask
    lag: Floats  # of each action behind its cell's best
    fate: Array  # at γ = 1, what ties hide: whether a cell's value is finite, and whether its episode can end


def parameter_range(name: str) -> tuple[float, float]:
    if name not in PARAMETERS:
        raise InputError(tr("parameter: {name} is not one of {names}", name=repr(name), names=", ".join(PARAMETERS)))
    return (0.0, 1.0) if name in ("gamma", "slip") else (-MAX_REWARD, MAX_REWARD)


def with_parameter(world: World, name: str, value: float) -> World:
    least, most = parameter_range(name)
    if not least <= value <= most:
        raise InputError(
            tr("{name}: {value} is not between {least:g} and {most:g}", name=name, value=value, least=least, most=most)
        )
    if name == "gamma":
        return edits.changed(world, gamma=float(value))
    if name == "slip":
        return edits.with_rules(world, slip=float(value))
    return edits.with_rewards(world, **{name: float(value)})


def sweep_parameter(
    world: World, name: str, low: float, high: float, checkpoint: Checkpoint | None = None
) -> ParameterSweep:
    for end in (low, high):
        with_parameter(world, name, end)
    if not low < high:
        raise InputError(
            tr("{name}: the range's start, {low}, must be below its end, {high}", name=name, low=low, high=high)
        )
    start_values: dict[float, float] = {}

    def sample(x: float) -> _Sample:
        if checkpoint:
            checkpoint()
        start_values[x], found = _sample(with_parameter(world, name, x), x, checkpoint)
        return found

    outcomes = len(compile_world(with_parameter(world, name, (low + high) / 2)).model.next)
    budget = _WORK // (outcomes + _OVERHEAD)
    grid = np.linspace(low, high, np.clip(budget, _FEWEST_POINTS, _MOST_POINTS)).tolist()
    resolution = max(min(_RESOLUTION, 1e-4 * (high - low)), 4 * np.spacing(max(abs(low), abs(high))))

    changes = []
    complete = True
    here = sample(low)
    recent, common = [here], here.best  # `common`: the actions that have been best since the last change
    for index in range(1, len(grid)):
        recent = [*recent[-2:], sample(grid[index])]
        ahead = [recent[-1]]
        if name in ("gamma", "slip") and len(recent) == 3 and len(start_values) < budget:
            # One more point to the right would be in hand too late, so each parabola answers for its right half.
            ahead += [sample(x) for x in _near_misses(*recent)]
        while ahead:
            there = ahead[-1]
            if np.array_equal(cells_of(common & there.best), cells_of(common)) and np.array_equal(
                here.fate, there.fate
            ):
                common = common & there.best
            elif there.x - here.x <= resolution:
                changes.append((here.x + there.x) / 2)
                common = there.best
            elif len(start_values) + len(grid) - index > budget:
                common = there.best
                complete = False
            else:
                ahead.append(sample((here.x + there.x) / 2))
                continue
            here = ahead.pop()

    points = np.array(changes)
    points = points[(np.diff(points, prepend=low) > 2 * resolution) & (points < high - 2 * resolution)]
    xs, values = np.array(sorted(start_values.items())).T
    return ParameterSweep(name, xs, values, points, complete)


def _sample(world: World, x: float, checkpoint: Checkpoint | None) -> tuple[float, _Sample]:
    mdp = compile_world(world)
    solution = solve(mdp, checkpoint=checkpoint)
    model = mdp.model
    values, best = solution.values, solution.best
    with np.errstate(invalid="ignore"):
        lag = values[:, None] - solution.q
    if len(model.acting) > CLASSROOM:
        best = best | ((lag <= 2 * solution.error_bound) & model.can_act[:, None])
    fate = np.zeros(mdp.rows)
    if world.gamma == 1:
        ends = reaching(model, best, ~model.can_act)
        fate = np.select([values == np.inf, values == -np.inf, np.isnan(values), ends], [1, 2, 3, 0], 4)
    return mdp.start_value(values), _Sample(x, best, lag, fate)


def _near_misses(left: _Sample, middle: _Sample, right: _Sample) -> list[float]:
    """Where, between the last two of three evenly spaced samples, an action's lag seems to dip toward 0. Descending."""
    with np.errstate(all="ignore"):
        slope, bend = (right.lag - left.lag) / 2, (right.lag + left.lag) / 2 - middle.lag
        offset = -slope / (2 * bend)
        dips = (bend > 0) & (offset > 0) & (offset < 1) & (middle.lag + slope * offset / 2 < bend / 2)
    offsets = np.unique(offset[dips & ~middle.best & ~right.best].round(3))[::-1]
    return [float(middle.x + share * (right.x - middle.x)) for share in offsets[:8]]
