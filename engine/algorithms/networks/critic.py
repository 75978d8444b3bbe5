"""A critic's update: one gradient step down ½ (target − estimate)², with the target held fixed."""

from dataclasses import replace

from engine.algorithms.agent import step_size
from engine.algorithms.learner import ALPHA, ALPHA_DECAY
from engine.algorithms.networks.learner import CRITIC, State
from engine.algorithms.networks.network import Networks, ascend, forward
from engine.algorithms.records import Did, new_update
from engine.arrays import Record
from engine.kernels import helper
from engine.language import later

# In units of the network's scale. Only a diverging critic meets it, and then its numbers stay finite.
_LARGEST_ERROR = 10.0

CRITIC_SETTINGS = (
    replace(ALPHA, help=later("About how far a gradient step moves an estimate toward its target, at first.")),
    ALPHA_DECAY,
)


@helper
def estimate(networks: Networks, which: int, cell: int, action: int) -> float:
    """q(cell, action), or v(cell) from a network with one output."""
    forward(networks, which, cell)
    return float(networks.outputs[which, min(action, networks.widths[which] - 1)])


@helper
def fit(networks: Networks, source: int, changed: int, made: Record, target: float, alpha: float) -> float:
    """Gives the estimate that `source` had."""
    old, limit = estimate(networks, source, made.cell, made.action), _LARGEST_ERROR * networks.scales[source]
    for output in range(len(networks.slope)):
        networks.slope[output] = 0.0
    networks.slope[min(made.action, networks.widths[source] - 1)] = min(max(target - old, -limit), limit)
    ascend(networks, source, changed, made.cell, alpha)
    return old


@helper
def open_update(state: State, did: Did, made: Record, reward: float, discount: float, bootstrap: float) -> Record:
    """Counts a tick, and records its target. The caller fills in `alpha`, `old` and `new`."""
    clock = state.agent.clock[0]
    update = new_update(clock, state.agent.updates, did)
    update.cell, update.action, update.next, update.step = made.cell, made.action, made.next, clock.steps - 1
    update.reward, update.discount, update.bootstrap = reward, discount, bootstrap
    update.target, update.baseline = reward + discount * bootstrap, 0.0
    return update


@helper
def choose_alpha(settings: Record, state: State, update: Record) -> None:
    column = min(update.action, state.networks.widths[CRITIC] - 1)
    update.alpha = step_size(settings, state.agent.counts[update.cell, column])
    state.agent.counts[update.cell, column] += 1


@helper
def train_critic(settings: Record, state: State, update: Record) -> None:
    """Makes the update that `open_update` began."""
    choose_alpha(settings, state, update)
    update.old = fit(state.networks, CRITIC, CRITIC, update, update.target, update.alpha)
    update.new = estimate(state.networks, CRITIC, update.cell, update.action)
