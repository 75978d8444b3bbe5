"""The loop that every learner runs: a move, and then the work that follows from it. It can pause after any tick."""

from collections.abc import Callable
from typing import Any, NamedTuple

from engine.algorithms.core.agent import Agent, LearnerState, last_move, take
from engine.algorithms.core.records import Finish, Until
from engine.arrays import Record
from engine.jit.kernels import kernel
from engine.mdp.model import Model

# A method's functions are given the agent, the method's own arrays, and the newest move.
type Act = Callable[[Agent, Any], int]
type Hook[Result] = Callable[[Agent, Any, Record], Result]
type LearnerKernel = Callable[[Model, Record, LearnerState, Until], None]

MOVING, FIRST_WORK, SECOND_WORK = 0, 1, 2


def nothing(agent: Agent, own: Any, move: Record) -> None:
    pass


def once(agent: Agent, own: Any, move: Record) -> int:
    return 1


def never(agent: Agent, own: Any, move: Record) -> int:
    return 0


class Work(NamedTuple):
    """Each `do` is one tick. `agent.clock.cursor` says how many have been done since the move."""

    do: Hook[object]
    times: Hook[int] = once


NO_WORK = Work(nothing, never)


def in_turn(first: Hook[object], second: Hook[object], times: Hook[int] = once) -> Work:
    """Two ticks each time."""

    def do(agent: Agent, own: Any, move: Record) -> None:
        if agent.clock.cursor % 2 == 0:
            first(agent, own, move)
        else:
            second(agent, own, move)

    def ticks(agent: Agent, own: Any, move: Record) -> int:
        # A pair that was begun is finished, even if a setting has changed in between.
        return max(2 * times(agent, own, move), int(agent.clock.cursor + agent.clock.cursor % 2))

    return Work(do, ticks)


def after_each_move(act: Act, first: Work, then: Work = NO_WORK, store: Hook[None] = nothing) -> LearnerKernel:
    """`act` chooses an action, and `store` notes the move in the same tick. Then comes the work."""
    do_first, first_times = first
    do_second, second_times = then

    def go_to(agent: Agent, own: Any, move: Record, stage: int, cursor: int) -> int:
        """Skips the stages that are finished, and gives the one that is left."""
        if stage == FIRST_WORK and cursor >= first_times(agent, own, move):
            stage = SECOND_WORK
            cursor = 0
        if stage == SECOND_WORK and cursor >= second_times(agent, own, move):
            stage = MOVING
            cursor = 0
        agent.clock.stage = stage
        agent.clock.cursor = cursor
        return stage

    @kernel
    def advance(model: Model, settings: Record, state: LearnerState, until: Until) -> None:
        agent = Agent(model, settings, state.clock[0], *state[1:-1])
        clock = agent.clock
        own = state.own
        stage = clock.stage
        while _has_time(clock, until):
            move = last_move(agent)
            if stage == MOVING:
                if not _may_move(clock, until):
                    break
                move = take(agent, act(agent, own))
                store(agent, own, move)
                stage = go_to(agent, own, move, FIRST_WORK, 0)
                if clock.ticks >= until.ticks:
                    break
            cursor = clock.cursor
            if stage == FIRST_WORK:
                do_first(agent, own, move)
                stage = go_to(agent, own, move, FIRST_WORK, cursor + 1)
            elif stage == SECOND_WORK:
                do_second(agent, own, move)
                stage = go_to(agent, own, move, SECOND_WORK, cursor + 1)

    return advance


def _has_time(clock: Record, until: Until) -> bool:
    return bool(clock.ticks < until.ticks and clock.phases < until.phases)


def _may_move(clock: Record, until: Until) -> bool:
    has_finished = until.finished and clock.finish != Finish.NOT_YET.value
    return bool(clock.steps < until.steps and clock.episodes < until.episodes and not has_finished)
