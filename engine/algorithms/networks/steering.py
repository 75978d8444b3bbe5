"""A continuous action for a grid: a vector u = (x, y) with |x| + |y| ≤ 1.

It moves horizontally with chance |x| and vertically with chance |y|. What is left over stays, or is a random move where
the world has no `stay`. An actor's two outputs z become u = z / (1 + |z₁| + |z₂|).
"""

from typing import NamedTuple

from engine.algorithms.agent import NO_ACTION
from engine.algorithms.networks.actor import expected
from engine.arrays import Floats
from engine.errors import InputError
from engine.jit.kernels import helper, kernel
from engine.language import tr
from engine.world.rules import Action

_OPPOSITE = {"right": "left", "left": "right", "down": "up", "up": "down", "stay": "stay"}


class Compass(NamedTuple):
    """Each direction's place among the world's actions, or NO_ACTION."""

    right: int
    left: int
    down: int
    up: int
    stay: int


def compass_for(actions: tuple[Action, ...]) -> Compass:
    for action in actions:
        if action not in _OPPOSITE:
            raise InputError(tr("rules.actions: ddpg cannot steer diagonally; remove {action}", action=action))
        if _OPPOSITE[action] not in actions:
            raise InputError(
                tr("rules.actions: ddpg steers both ways along an axis; add {action}", action=_OPPOSITE[action])
            )
    places: dict[str, int] = {action: place for place, action in enumerate(actions)}
    return Compass(*(places.get(name, NO_ACTION) for name in Compass._fields))


@helper
def steer(compass: Compass, outputs: Floats, chances: Floats) -> tuple[float, float]:
    """Gives u for an actor's outputs, and fills in p(a|u). An axis that the world lacks stays at 0."""
    x = outputs[0] if compass.right != NO_ACTION else 0.0
    y = outputs[1] if compass.down != NO_ACTION else 0.0
    left_over = 1.0 / (1.0 + abs(x) + abs(y))
    x, y = x * left_over, y * left_over
    for action in range(len(chances)):
        chances[action] = (
            left_over / len(chances) if compass.stay == NO_ACTION else left_over * (action == compass.stay)
        )
    if x:
        chances[compass.right if x > 0 else compass.left] += abs(x)
    if y:
        chances[compass.down if y > 0 else compass.up] += abs(y)
    return x, y


@helper
def critic_slope(compass: Compass, outputs: Floats, q: Floats, chances: Floats) -> tuple[float, float]:
    """The gradient of Q = Σ p(a|u) q(a) in the actor's outputs. It overwrites `chances`."""
    x, y = steer(compass, outputs, chances)
    value, left_over = expected(chances, q), 1.0 - abs(x) - abs(y)
    across = _gain(q, value, x, compass.right, compass.left)
    return left_over * across, left_over * _gain(q, value, y, compass.down, compass.up)


@helper
def _gain(q: Floats, value: float, position: float, forward: int, backward: int) -> float:
    """∂Q/∂z along one axis, times 1 + |z₁| + |z₂|. At 0, where Q has a kink, it is taken on the better side."""
    if forward == NO_ACTION:
        return 0.0
    goes_forward = position > 0 if position else q[forward] >= q[backward]
    return float(q[forward] - value if goes_forward else value - q[backward])


@kernel
def fill_steering(compass: Compass, outputs: Floats, steering: Floats, policy: Floats) -> None:
    for cell in range(len(outputs)):
        steering[cell, 0], steering[cell, 1] = steer(compass, outputs[cell], policy[cell])
