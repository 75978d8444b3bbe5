"""A critic's update: one gradient step down ½ (target − estimate)², with the target held fixed."""

from dataclasses import replace

from engine.algorithms.approximation.learner import CRITIC
from engine.algorithms.approximation.network import Networks, ascend, forward
from engine.algorithms.core.agent import Agent, fading
from engine.algorithms.core.learner_settings import ALPHA, ALPHA_DECAY
from engine.arrays import Record
from engine.language import later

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


def estimate(networks: Networks, which: int, s: int, a: int) -> float:
    """q(s, a), or v(s) from a network with one output."""
    forward(networks, which, s)
    return float(networks.outputs[which, min(a, networks.widths[which] - 1)])


def fit(networks: Networks, source: int, changed: int, record: Record) -> float:
    """Steps toward the record's target, with the gradient taken at `source`. Gives the estimate that this had."""
    old = estimate(networks, source, record.s, record.a)
    limit = _LARGEST_ERROR * networks.scales[source]
    networks.slope[:] = 0.0
    networks.slope[min(record.a, networks.widths[source] - 1)] = min(max(record.target - old, -limit), limit)
    ascend(networks, source, changed, record.s, record.alpha)
    return old


def critic_alpha(agent: Agent) -> float:
    """One for all states, since they share weights."""
    return float(agent.settings.alpha * fading(agent, 1.0, agent.settings.alpha_decay))


def train_critic(agent: Agent, networks: Networks, record: Record, ratio: float = 1.0) -> None:
    """Makes the update that `open_record` began. An importance ratio scales its step."""
    record.alpha = critic_alpha(agent) * ratio
    record.old = fit(networks, CRITIC, CRITIC, record)
    record.alpha = critic_alpha(agent)
    record.new = estimate(networks, CRITIC, record.s, record.a)
