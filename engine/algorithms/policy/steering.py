"""A continuous action for a grid: a vector u = (x, y) with |x| + |y| ≤ 1.

It moves horizontally with chance |x| and vertically with chance |y|. What is left over stays, or is a random move where
the world has no `stay`. An actor's two outputs z become u = z / (1 + |z₁| + |z₂|).
"""

from itertools import compress

from engine.algorithms.approximation.learner import rule_out
from engine.algorithms.core.agent import NO_ACTION
from engine.algorithms.core.choosing import action_count
from engine.algorithms.policy.actor import expected
from engine.arrays import Floats, Record
from engine.errors import InputError
from engine.jit.kernels import kernel
from engine.language import tr
from engine.mdp.model import MDP, Model

_OPPOSITE = {"right": "left", "left": "right", "down": "up", "up": "down", "stay": "stay"}


def compass_for(mdp: MDP) -> dict[str, int]:
    """Each direction's place among the actions, or NO_ACTION. Kernels get it as fields of their settings."""
    actions = mdp.action_names
    choices = mdp.allowed[mdp.model.acting]
    # An action that is the only one wherever it is allowed needs no steering.
    for action in compress(actions, choices[choices.sum(axis=1) > 1].any(axis=0)):
        if action not in _OPPOSITE:
            message = tr("rules.actions: ddpg steers only up, down, left and right, and cannot choose {action}")
            raise InputError(message.format(action=action))
        if _OPPOSITE[action] not in actions:
            raise InputError(
                tr("rules.actions: ddpg steers both ways along an axis; add {action}", action=_OPPOSITE[action])
            )
    return {
        name: actions.index(name) if {name, other} <= {*actions} else NO_ACTION for name, other in _OPPOSITE.items()
    }


def steer(model: Model, compass: Record, s: int, outputs: Floats, chances: Floats) -> tuple[float, float]:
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
    count = action_count(model, s)
    if count < len(chances):
        # A move outside A(s) is a random one within it.
        lost = 0.0
        for a in range(len(chances)):
            lost += 0.0 if model.allowed[s, a] else chances[a]
        for a in range(len(chances)):
            chances[a] = chances[a] + lost / count if model.allowed[s, a] else 0.0
    return x, y


def critic_slope(
    model: Model, compass: Record, s: int, outputs: Floats, q: Floats, chances: Floats
) -> tuple[float, float]:
    """The gradient of Q = Σ p(a|u) q(a) in the actor's outputs. It overwrites `chances`, and q outside A(s)."""
    x, y = steer(model, compass, s, outputs, chances)
    value = expected(chances, q)
    left_over = 1.0 - abs(x) - abs(y)
    if len(model.allowed):
        rule_out(model, s, q, 0.0)
        rule_out(model, s, q, q.sum() / action_count(model, s))
    across = _gain(q, value, x, compass.right, compass.left)
    return left_over * across, left_over * _gain(q, value, y, compass.down, compass.up)


def _gain(q: Floats, value: float, position: float, forward: int, backward: int) -> float:
    """∂Q/∂z along one axis, times 1 + |z₁| + |z₂|. At 0, where Q has a kink, it is taken on the better side."""
    if forward == NO_ACTION:
        return 0.0
    goes_forward = position > 0 if position else q[forward] >= q[backward]
    return float(q[forward] - value if goes_forward else value - q[backward])


@kernel
def fill_steering(model: Model, compass: Record, outputs: Floats, steering: Floats, policy: Floats) -> None:
    for s in range(len(outputs)):
        steering[s, 0], steering[s, 1] = steer(model, compass, s, outputs[s], policy[s])
