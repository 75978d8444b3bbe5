"""The network that every method here uses: a state's inputs, one hidden layer, and linear outputs.

    h = f(Σ_i x_i first_i)        output_k = scale · second_k · h        f(z) = z / (1 + |z|)

A gradient step is divided by the squared length of the outputs' gradient, as in normalised least mean squares. So a
step size α moves an estimate about α of the way to its target, as it does in a table, whatever the network's size.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Floats, Ints, record_type
from engine.jit.kernels import kernel
from engine.mdp.model import MDP

# How steep the hidden units begin, across a map whose coordinates go from -1 to 1.
_STEEPNESS = 10.0
# Coordinates are fed in this many times larger, to weights as many times smaller, so that the first layer learns too.
_INPUT_GAIN = 50.0


class Shape(NamedTuple):
    outputs: int
    scale: float  # the outputs' expected size, which keeps the weights near 1


class Networks(NamedTuple):
    """A method's networks. They share their inputs and their number of hidden units."""

    input_index: Ints  # by state: which inputs are not 0
    input_value: Floats  # and their values
    widths: Ints  # by network: how many outputs it has
    scales: Floats
    first: Floats  # by network, input and unit
    second: Floats  # by network, output and unit
    hidden: Floats  # by network, from its last `forward`
    outputs: Floats  # likewise
    slope: Floats  # by output: the derivative of the objective that `ascend` climbs
    back: Floats  # by unit: room for `ascend`
    chances: Floats  # by action: the policy that was worked out last
    scores: Floats  # by action: what the critic last thought of each
    advantages: Array  # one record: how many the actor has seen, and the mean square of the recent ones


def new_networks(mdp: MDP, one_hot: bool, units: int, shapes: Sequence[Shape], seed: int) -> Networks:
    """One layer starts at random and the other at zero, so every output starts at 0."""
    random = np.random.default_rng(seed)
    count = len(shapes)
    widest = max(each.outputs for each in shapes)
    if one_hot:
        index = np.arange(mdp.rows).reshape(-1, 1)
        inputs = np.ones((mdp.rows, 1))
        first = np.zeros((count, mdp.rows, units))
        second = random.normal(size=(count, widest, units))
    else:
        inputs = np.column_stack([mdp.space.coordinates(), np.ones(mdp.rows)])
        index = np.tile(np.arange(inputs.shape[1]), (mdp.rows, 1))
        first = random.normal(0, _STEEPNESS, (count, inputs.shape[1], units))
        second = np.zeros((count, widest, units))
        # The last input is a bias. It puts each unit's bend through a random point of the map.
        first[:, -1] = -(first[:, :-1] * random.uniform(-1, 1, first[:, :-1].shape)).sum(axis=1)
        inputs *= _INPUT_GAIN
        first /= _INPUT_GAIN
    return Networks(
        input_index=index,
        input_value=inputs,
        widths=np.array([each.outputs for each in shapes]),
        scales=np.array([each.scale for each in shapes]),
        first=first,
        second=second,
        hidden=np.zeros((count, units)),
        outputs=np.zeros((count, widest)),
        slope=np.zeros(widest),
        back=np.zeros(units),
        chances=np.zeros(mdp.model.actions),
        scores=np.zeros(mdp.model.actions),
        advantages=np.zeros(1, record_type(seen=np.int64, mean_square=np.float64)),
    )


@kernel
def forward(networks: Networks, which: int, s: int) -> None:
    """Fills `hidden[which]` and `outputs[which]`."""
    hidden = networks.hidden[which]
    for unit in range(len(hidden)):
        hidden[unit] = 0.0
    for each in range(networks.input_index.shape[1]):
        weights = networks.first[which, networks.input_index[s, each]]
        value = networks.input_value[s, each]
        for unit in range(len(hidden)):
            hidden[unit] += value * weights[unit]
    for unit in range(len(hidden)):
        hidden[unit] /= 1.0 + abs(hidden[unit])
    for output in range(networks.widths[which]):
        weights = networks.second[which, output]
        total = 0.0
        for unit in range(len(hidden)):
            total += weights[unit] * hidden[unit]
        networks.outputs[which, output] = networks.scales[which] * total


@kernel
def ascend(networks: Networks, source: int, changed: int, s: int, alpha: float) -> None:
    """Adds to network `changed` a step up the gradient of Σ slope · outputs, taken at network `source`.

    The last `forward` of `source` must have been for this state. Its outputs there move by about alpha * slope.
    """
    hidden = networks.hidden[source]
    back = networks.back
    inputs = networks.input_value[s]
    rate = alpha / (networks.scales[source] * (1.0 + _squared_gradient(networks, source, inputs)))
    for unit in range(len(hidden)):
        back[unit] = 0.0
    for output in range(networks.widths[source]):
        step = rate * networks.slope[output]
        if step != 0:
            weights, changing = networks.second[source, output], networks.second[changed, output]
            for unit in range(len(hidden)):
                back[unit] += step * weights[unit] * _derivative(hidden[unit])
            for unit in range(len(hidden)):
                changing[unit] += step * hidden[unit]
    for each in range(len(inputs)):
        changing = networks.first[changed, networks.input_index[s, each]]
        value = inputs[each]
        for unit in range(len(hidden)):
            changing[unit] += value * back[unit]


def _squared(x: float) -> float:
    """Python's `x ** 2` can differ from the compiled one in the last bit."""
    return x * x


def _derivative(hidden: float) -> float:
    """f′(z), from f(z)."""
    return _squared(1.0 - abs(hidden))


def _squared_gradient(networks: Networks, which: int, inputs: Floats) -> float:
    """The largest among the outputs. One that depended on the action taken would bias a policy gradient."""
    hidden = networks.hidden[which]
    of_inputs = of_hidden = through_hidden = 0.0
    for each in range(len(inputs)):
        of_inputs += _squared(inputs[each])
    for unit in range(len(hidden)):
        of_hidden += _squared(hidden[unit])
    for output in range(networks.widths[which]):
        weights = networks.second[which, output]
        total = 0.0
        for unit in range(len(hidden)):
            total += _squared(weights[unit] * _derivative(hidden[unit]))
        through_hidden = max(through_hidden, total)
    return of_hidden + of_inputs * through_hidden


@kernel
def copy_weights(networks: Networks, source: int, changed: int) -> None:
    _copy(networks.first[source], networks.first[changed])
    _copy(networks.second[source], networks.second[changed])


def _copy(source: Floats, changed: Floats) -> None:
    for row in range(len(source)):
        for unit in range(source.shape[1]):
            changed[row, unit] = source[row, unit]


def outputs_by_state(networks: Networks, which: int) -> Floats:
    """It leaves `networks` as they are, working room included."""
    table = np.empty((len(networks.input_index), networks.widths[which]))
    _fill_outputs(networks._replace(hidden=networks.hidden.copy(), outputs=networks.outputs.copy()), which, table)
    return table


@kernel
def _fill_outputs(networks: Networks, which: int, table: Floats) -> None:
    for s in range(len(table)):
        forward(networks, which, s)
        for output in range(table.shape[1]):
            table[s, output] = networks.outputs[which, output]
