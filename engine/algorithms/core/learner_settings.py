"""The settings that learners share."""

from dataclasses import replace

from engine.algorithms.core.settings import Setting, Value, with_defaults
from engine.language import later
from engine.limits import MAX_REWARD

MAX_EPISODE_LENGTH = 1_000_000

ALPHA = Setting(
    "alpha",
    later("Step size α"),
    later("How far an estimate moves toward its target. If it decays, this is its first value."),
    default=0.5,
    common=True,
    decay="alpha_decay",
)
ALPHA_DECAY = Setting(
    "alpha_decay",
    later("α halves after"),
    later("An entry's α is divided by 1 + n/this after its n-th update. α = 1 with 1 here is the plain average."),
    default=50.0,
    low=0,
    high=1e9,
    zero_means=later("never"),
)
EPSILON = Setting(
    "epsilon",
    later("Exploration ε"),
    later("The chance of an action picked at random. If it decays, this is its first value."),
    default=1.0,
    common=True,
    decay="epsilon_decay",
)
EPSILON_DECAY = Setting(
    "epsilon_decay",
    later("ε halves after"),
    later("ε is divided by 1 + n/this, where n is the number of steps for each state-action pair."),
    default=500.0,
    low=0,
    high=1e9,
    zero_means=later("never"),
)
EPISODE_LENGTH = Setting(
    "episode_length",
    later("Episode length"),
    later("An episode is cut off after this many moves. That is a time limit, not an ending."),
    default=100,
    low=1,
    high=MAX_EPISODE_LENGTH,
)
STARTS = Setting(
    "starts",
    later("Episodes start"),
    later("At the world's start cells, or in any state, which visits all of them sooner."),
    default="anywhere",
    choices={"start": later("at the start"), "anywhere": later("anywhere")},
)
INITIAL_VALUE = Setting(
    "initial_value",
    later("Initial value"),
    later("What an entry holds until its first update. A high one encourages exploring."),
    default=0.0,
    low=-MAX_REWARD,
    high=MAX_REWARD,
)
CONTROL_SETTINGS = (ALPHA, ALPHA_DECAY, EPSILON, EPSILON_DECAY, EPISODE_LENGTH, STARTS, INITIAL_VALUE)
TEXTBOOK_CONTROL: frozendict[str, Value] = frozendict(alpha=0.1, epsilon=0.1, starts="start", episode_length=1000)

AUTOMATIC_LENGTH = replace(EPISODE_LENGTH, default=0, low=0, zero_means=later("automatic"))
# An on-policy method learns the cost of its own exploring, and would give up on a goal among hazards. So it explores
# little, and sees the world through short episodes that start anywhere.
ON_POLICY_SETTINGS = (
    *with_defaults(ALPHA, ALPHA_DECAY, EPSILON, EPSILON_DECAY, alpha_decay=100.0, epsilon=0.1, epsilon_decay=2000.0),
    replace(
        AUTOMATIC_LENGTH,
        help=later(
            "An episode is cut off after this many moves. Automatic: 20, or 100 if episodes begin at the start."
        ),
    ),
    STARTS,
    INITIAL_VALUE,
)
