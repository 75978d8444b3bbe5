"""A critic's update: one gradient step down ½ (target − estimate)², with the target held fixed."""

from dataclasses import replace

from engine.algorithms.learner import ALPHA, ALPHA_DECAY
from engine.algorithms.networks.learner import CRITIC, State
from engine.algorithms.networks.network import Networks, ascend, forward
from engine.algorithms.records import Did, new_update
from engine.arrays import Record
from engine.jit.kernels import helper
from engine.language import later
from engine.mdp.model import Model

# In units of the network's scale. Only a diverging critic meets it, and then its numbers stay finite.
_LARGEST_ERROR = 1000.0

CRITIC_SETTINGS = (
    replace(
        ALPHA, default=0.2, help=later("About how far a gradient step moves an estimate toward its target, at first.")
    ),
    replace(
        ALPHA_DECAY,
        default=200.0,
        help=later("α is divided by 1 + n/this, where n is the number of steps for each state-action pair."),
    ),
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
def fading(model: Model, clock: Record, halves_after: float) -> float:
    """What is left of a setting that halves after so many steps for each state-action pair, or never for 0."""
    halving = halves_after * len(model.acting) * model.actions
    return float(halving / (halving + (clock.steps - clock.schedule_start))) if halving else 1.0


@helper
def critic_alpha(model: Model, settings: Record, state: State) -> float:
    """One for all cells, since they share weights."""
    return float(settings.alpha * fading(model, state.agent.clock[0], settings.alpha_decay))


@helper
def train_critic(model: Model, settings: Record, state: State, update: Record) -> None:
    """Makes the update that `open_update` began."""
    update.alpha = critic_alpha(model, settings, state)
    update.old = fit(state.networks, CRITIC, CRITIC, update, update.target, update.alpha)
    update.new = estimate(state.networks, CRITIC, update.cell, update.action)
