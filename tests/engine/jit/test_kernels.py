"""Compiled code is ordinary Python too. These also hold the private parts of numba that numba_glue.py uses."""

import json
import os
import subprocess
import sys
from typing import NamedTuple

import numpy as np
import pytest

import main
from engine.algorithms.core.agent import CLOCK
from engine.algorithms.core.chance import uniform
from engine.algorithms.td import q_learning
from engine.arrays import record_type
from engine.exact.solver import solve
from engine.jit.kernels import ArgumentsFor, kernel
from engine.mdp.compiler import compile_world
from tests.engine.worlds import random_world

FACTOR = 2


def scaled(x):
    return FACTOR * x


def calling(function):
    @kernel
    def call(x):
        return function(x)

    return call


def test_a_rule_can_be_called_from_python():
    q = np.array([[0.0, 1.0], [4.0, 2.0]])
    q_learning.update(q, s=0, a=1, r=-1.0, s_next=1, alpha=0.5, gamma=0.5)
    assert q[0, 1] == 1 + 0.5 * (-1 + 0.5 * 4 - 1)


@pytest.mark.filterwarnings("error")
def test_the_generator_is_splitmix64_in_python_too():
    """The reference implementation's first output from the seed 0."""
    assert uniform(np.zeros(1, CLOCK)[0]) == (0xE220A8397B1DCDAF >> 11) / 2**53


def test_closures_of_one_function_keep_their_own_code():
    for _ in range(2):  # The second time they come from the cache.
        assert [calling(each)(3.0) for each in (lambda x: x + 1, lambda x: x * x)] == [4, 9]


def test_a_constant_changed_in_this_process_is_noticed(monkeypatch):
    assert calling(scaled)(3.0) == 6
    monkeypatch.setitem(globals(), "FACTOR", 5)
    assert calling(scaled)(3.0) == 15


class Tables(NamedTuple):
    left: np.ndarray
    right: np.ndarray


class Place(NamedTuple):
    index: int
    unused: float


def test_arguments_are_picked_by_name():
    def rule(index, scale, right, left):
        return scale * (left[index] - right[index])

    arguments = ArgumentsFor(rule)

    def apply(tables, place, settings):
        return rule(*arguments(tables, place, settings))

    given = (
        Tables(np.array([1.0, 7.0]), np.array([0.0, 2.0])),
        Place(1, 0.0),
        np.array([(9, 3.0)], record_type(index=int, scale=float))[0],
    )
    assert apply(*given) == kernel(apply)(*given) == 15


@pytest.mark.parametrize("gamma", [0.9, 1])
def test_the_solver_gives_the_same_numbers_uncompiled(gamma, without_compiling):
    for seed in range(25):
        world = random_world(seed, largest=16 if seed < 3 else 5, gamma=gamma)
        compiled = solve(compile_world(world))
        with without_compiling():
            plain = solve(compile_world(world))
            tables = plain.values, plain.q, plain.policy
        np.testing.assert_equal(tables, (compiled.values, compiled.q, compiled.policy))


def test_numba_disable_jit_gives_the_same_numbers_without_numba():
    command = [sys.executable, main.__file__, "run", "sb-ex6.6-cliff", "--algorithm=sarsa", "--steps=500", "--json"]
    ended = [subprocess.run(command, env=os.environ | {"NUMBA_DISABLE_JIT": off}, capture_output=True) for off in "01"]
    compiled, plain = (json.loads(each.stdout) | {"seconds": 0, "errors": each.stderr} for each in ended)
    assert plain == compiled
