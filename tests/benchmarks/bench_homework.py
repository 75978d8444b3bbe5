"""Checking answers: a class's small tables, and one large one beside numpy merely reading it."""

import io

import numpy as np

from engine.exact.solver import solve
from engine.homework.checker import Checker
from engine.homework.reference import Question
from engine.mdp.compiler import compile_world
from tests.benchmarks.table import Row, best_seconds, times_as_fast
from tests.engine.homework.answers import ZHAO, ZHAO_PRINTED, written
from tests.engine.worlds import make


def rows():
    answers = [written(np.add(ZHAO_PRINTED, 1 + student / 100)) for student in range(200)]
    small = compile_world(ZHAO)
    seconds = best_seconds(lambda: list(map(Checker(small, Question()).check, answers)), 3)
    large = compile_world(make(["." * 300] * 299 + ["." * 299 + "G"], floor=-1.0))
    text, checker = written(large.space.grid(solve(large).values)), Checker(large, Question())
    pace = times_as_fast(lambda: checker.check(text), lambda: np.genfromtxt(io.StringIO(text), delimiter=","), 3)
    return [
        Row("200 wrong 5x5 answers, each searched for every usual mistake", "the clock", seconds, 2.0, "s", False),
        Row("Checking a right 300x300 table", "numpy's genfromtxt reading it", pace, 0.2),
    ]
