"""The user's own update rule, on the same driver as ours. docs/own-code.md says how to write one."""

import inspect
import re
import textwrap
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from pathlib import Path
from types import FunctionType
from typing import Any, ClassVar, NamedTuple, cast

import numpy as np

from engine.algorithms.catalogue import CATALOGUE
from engine.algorithms.core.agent import LearnerState
from engine.algorithms.core.algorithm import Algorithm, Line, Task, Wording
from engine.algorithms.core.driver import Work, after_each_move
from engine.algorithms.core.learner_settings import CONTROL_SETTINGS
from engine.algorithms.core.records import Tick, Until
from engine.algorithms.core.settings import Setting, did_you_mean
from engine.algorithms.core.tabular import (
    OnPolicyTD,
    Predictor,
    Step,
    TabularLearner,
    act_by_given_policy,
    act_epsilon_greedily,
    from_the_move,
    new_q,
    new_v,
)
from engine.algorithms.own import GROUP
from engine.arrays import Floats
from engine.errors import CodeError, InputError
from engine.jit.kernels import Guarded, Kernel
from engine.language import later, tr

_GIVEN = ("s", "a", "r", "s_next", "a_next", "alpha", "gamma", "epsilon")
_LARGEST_SETTING = 10**9
_MOST_LINES = 30


class QArrays(NamedTuple):
    q: Floats
    memory: Floats


class VArrays(NamedTuple):
    v: Floats
    memory: Floats


class OwnRule(TabularLearner):
    group = GROUP
    summary = later("Your own update rule, applied after each move.")
    update: ClassVar[Any]
    token: ClassVar[str] = ""  # with which another process can load it
    _has_run = False

    @property
    def kernels(self) -> tuple[str, ...]:
        return (self.token,) * bool(self.token)

    def new_arrays(self, task: Task) -> QArrays | VArrays:
        table = new_v(task) if self.predicts else new_q(task)
        return (VArrays if self.predicts else QArrays)(table, np.zeros(table.shape))

    def start(self, task: Task) -> LearnerState:
        """A few steps as plain Python come first: its errors are clearer than numba's, and come sooner."""
        if not self._has_run:
            self._as_python(task, super().start(task), Until(ticks=20))
            self._has_run = True
        return super().start(task)

    def advance(self, task: Task, state: LearnerState, until: Until) -> None:
        try:
            super().advance(task, state, until)
        except Exception as error:
            # Compiled code has no traceback, but the same update fails in Python too, unless it failed to compile.
            self._as_python(task, state, Until(ticks=int(state.clock[0].ticks) + 1))
            raise located(error, type(self).update.__code__.co_filename) from None
        if np.isnan(state.updates["new"]).any():
            cause = tr("the rule has written NaN. It may diverge, or have summed the -∞ of an action outside A(s)")
            raise CodeError(f"{_place(type(self).update)}: {cause}")

    def _as_python(self, task: Task, state: LearnerState, until: Until) -> None:
        try:
            with np.errstate(all="ignore"):
                cast(Kernel, type(self).loop).function(task.mdp.model, task.record, state, until)
        except Exception as error:
            raise located(error, type(self).update.__code__.co_filename) from None


def located(error: BaseException, file: str) -> InputError:
    """One line, with the last place in the user's file."""
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    cause = f"{type(error).__name__}: {error}"
    if isinstance(error, SyntaxError):
        lines, cause = [error.lineno], f"{type(error).__name__}: {error.msg}"
    elif type(error).__module__.startswith("numba"):
        text = re.sub(r"\x1b\[[\d;]*m", "", str(error))
        lines = re.findall(rf'{re.escape(Path(file).name)}(?:", line | \()(\d+)', text)[:1]
        said = next((line for line in text.splitlines() if line.strip() and not line.startswith("Failed in")), "")
        cause = tr("numba cannot compile this: {cause}", cause=said.strip()[:200])
    place = tr("{file}, line {line}", file=file, line=lines[-1]) if lines else file
    return CodeError(f"{place}: {' '.join(cause.split())}")


def own_rule(update: FunctionType, name: str, title: str, token: str = "") -> Algorithm[Any]:
    """It learns v if it names `v`. It is on-policy if it names `a_next` or `epsilon`."""
    asked = inspect.signature(update).parameters
    is_on_policy = "a_next" in asked or "epsilon" in asked
    usual = CATALOGUE["td0" if "v" in asked else "sarsa" if is_on_policy else "q-learning"]
    base = Predictor if "v" in asked else OnPolicyTD if is_on_policy else TabularLearner
    shared = CONTROL_SETTINGS if base is TabularLearner else usual.settings
    act = act_by_given_policy if "v" in asked else act_epsilon_greedily
    offered = {
        "name": name,
        "title": title,
        "token": token,
        "update": update,
        "settings": (*shared, *_settings(update, shared)),
        "needs_next_action": "a_next" in asked,
        "textbook": usual.textbook,
        "wording": Wording(entry=usual.wording.entry, knows_target=False),
        "pseudocode": _lines(update),
        # Signed numbers, as the rule may subtract them.
        "loop": after_each_move(act, Work(from_the_move(_as_ours(update), index=np.int64))),
    }
    made: Algorithm[Any] = type("Own", (OwnRule, base), offered)()
    return made


def _as_ours(update: FunctionType) -> Callable[..., tuple[float, float]]:
    """Whatever it returns is not used."""
    call = Guarded(update)

    @wraps(update, assigned=(), updated=())
    def rule(*arguments: Any) -> tuple[float, float]:
        call(*arguments)
        return np.nan, np.nan

    return rule


def _place(update: FunctionType) -> str:
    return tr("{file}, line {line}", file=update.__code__.co_filename, line=update.__code__.co_firstlineno)


def _settings(update: FunctionType, usual: tuple[Setting, ...]) -> list[Setting]:
    """Every other argument that has a number for its default."""
    asked = inspect.signature(update).parameters
    place = _place(update)
    if ("q" in asked) == ("v" in asked):
        raise InputError(f"{place}: " + tr("a rule takes one table, named q or v"))
    known = ["q", "v", "memory", *_GIVEN]
    found = []
    for name, parameter in asked.items():
        default = parameter.default
        is_plain = parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.POSITIONAL_ONLY)
        if is_plain and (name in known or name == "agent") and default is parameter.empty:
            continue
        is_taken = name in (*known, *Step._fields, *(each.name for each in usual))
        if is_taken or not (is_plain and isinstance(default, int | float) and abs(default) <= _LARGEST_SETTING):
            if is_taken and default is not parameter.empty:
                raise InputError(
                    f"{place}: " + tr("the argument {name} is given to the rule, so it takes no default", name=name)
                )
            message = tr("the argument {name} is not known, and has no number as its default; {hint}")
            raise InputError(f"{place}: {message.format(name=name, hint=did_you_mean(name, known))}")
        limit = _LARGEST_SETTING
        found.append(
            Setting(name, name, later("A setting of your rule."), default=default, low=-limit, high=limit, common=True)
        )
    return found


def _lines(update: FunctionType) -> tuple[Line, ...]:
    with suppress(OSError):  # A function typed at a prompt has no source.
        lines = textwrap.dedent(inspect.getsource(update)).expandtabs(4).splitlines()[:_MOST_LINES]
        indented = [((len(line) - len(line.lstrip())) // 4, line.strip()) for line in lines if line.strip()]
        return tuple(Line(indent, text, (Tick.LEARN,) * bool(indent)) for indent, text in indented)
    return ()
