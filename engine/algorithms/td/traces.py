"""Eligibility traces z. Only those that have not faded are kept, so an update costs what is active."""

from typing import Any, NamedTuple

import numpy as np

from engine.algorithms.core.agent import Agent, LearnerState
from engine.algorithms.core.algorithm import Marks, Wording
from engine.algorithms.core.learner_settings import MAX_EPISODE_LENGTH
from engine.algorithms.core.settings import Setting, Settings, Value
from engine.algorithms.core.tabular import TabularLearner
from engine.algorithms.td import TRACES
from engine.arrays import Array, Floats, Ints, Record, record_type
from engine.language import later
from engine.mdp.model import MDP

FADED = 1e-6
_MOST_SHOWN = 500
# Each entry moves by the α of its own last visit.
_TRACE = record_type(s=np.uint32, a=np.uint32, z=np.float64, alpha=np.float64)

TRACE_SETTINGS = (
    Setting(
        "lambda",
        later("Trace decay λ"),
        later("A trace fades by γλ at each move. At 0 only the last move learns; at 1 it is like Monte Carlo."),
        default=0.5,
        common=True,
    ),
    Setting(
        "traces",
        later("Traces"),
        later("A visit sets a trace to 1, or adds 1 to it. Traces that add up can diverge at a large α."),
        default="replacing",
        choices={"replacing": later("replacing"), "accumulating": later("accumulating")},
    ),
)
TEXTBOOK_TRACES: frozendict[str, Value] = frozendict({"lambda": 0.9, "traces": "accumulating"})


class Traces(NamedTuple):
    active: Array  # of _TRACE; the first `size[0]` are in use
    size: Ints


def new_traces(table: Floats) -> Traces:
    return Traces(np.zeros(min(table.size, MAX_EPISODE_LENGTH), _TRACE), np.zeros(1, np.int64))


def begin_anew(agent: Agent, own: Any, move: Record) -> None:
    """Traces do not outlast their episode."""
    if move.t == 0:
        own.z.size[0] = 0


def visit(agent: Agent, z: Traces, s: int, a: int, alpha: float) -> None:
    place = 0
    while place < z.size[0] and not (z.active[place].s == s and z.active[place].a == a):
        place += 1
    trace = z.active[place]
    trace.z = (trace.z if place < z.size[0] and agent.settings.traces_is_accumulating else 0.0) + 1.0
    trace.s, trace.a, trace.alpha = s, a, alpha
    z.size[0] = max(z.size[0], place + 1)


def spread(z: Traces, table: Floats, error: float, fading: float) -> None:
    """Moves each entry by α × error × z, and then multiplies z by `fading`."""
    kept = 0
    for place in range(z.size[0]):
        trace = z.active[place]
        if table.ndim == 1:
            table[trace.s] += trace.alpha * error * trace.z
        else:
            table[trace.s, trace.a] += trace.alpha * error * trace.z
        trace.z *= fading
        if trace.z > FADED:
            z.active[kept] = trace
            kept += 1
    z.size[0] = kept


class TraceLearner(TabularLearner):
    group = TRACES
    wording = Wording(note=later("Every entry with a trace z moves too, by α × error × z."), is_interpolation=False)

    def constants(self, mdp: MDP, settings: Settings) -> Settings:
        return {**super().constants(mdp, settings), "trace_decay": float(settings["lambda"])}

    def marks(self, state: LearnerState) -> Marks:
        active, count = state.own.z
        strongest = np.sort(active[: count[0]], order="z")[-_MOST_SHOWN:]
        return Marks(traces=dict(zip(strongest["s"].tolist(), strongest["z"].tolist(), strict=True)))
