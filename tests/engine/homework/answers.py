"""A student's own solver, and the ways in which students write a table down."""

import numpy as np

from engine.files.examples import example
from engine.homework.checker import Checker
from engine.homework.reference import Question
from engine.mdp.compiler import compile_world

ZHAO = example("zhao-fig3.4a").world
AIMA = example("aima3-fig17.3").world
# Zhao, Fig. 3.4(a), and Russell & Norvig (3rd ed.), Fig. 17.3, as printed.
ZHAO_PRINTED = [
    [5.8, 5.6, 6.2, 6.5, 5.8],
    [6.5, 7.2, 8.0, 7.2, 6.5],
    [7.2, 8.0, 10.0, 8.0, 7.2],
    [8.0, 10.0, 10.0, 10.0, 8.0],
    [7.2, 9.0, 10.0, 9.0, 8.1],
]
AIMA_PRINTED = "0.812,0.868,0.918,+1\n0.762,,0.660,-1\n0.705,0.655,0.611,0.388"


def check(world, text, kind=None, **question):
    return Checker(compile_world(world), Question(kind, **question)).check(text)


def iterate(world, threshold=1e-10, sweeps=10**6, in_place=False, painted=False, start=0.0):
    """Plain value iteration or policy evaluation. Gives V as a grid, and Q with a row for each state."""
    mdp, actions = compile_world(world), range(len(world.rules.actions))
    outcomes = {cell: [mdp.outcomes(cell, a) for a in actions] for cell in mdp.model.acting.tolist()}
    values, policy = [start * can_act for can_act in mdp.model.can_act.tolist()], mdp.given_policy()

    def q(cell, v):
        return [
            sum(p * (r + world.gamma * v[to]) for p, to, r in each) for each in outcomes.get(cell, [[]] * len(actions))
        ]

    for _ in range(sweeps):
        old = list(values)
        for cell in outcomes:
            row = q(cell, values if in_place else old)
            values[cell] = float(policy[cell] @ row) if painted else max(row)
        if max(abs(a - b) for a, b in zip(old, values, strict=True)) < threshold:
            break
    return np.reshape(values[:-1], world.shape), np.array([q(c, values) for c in np.flatnonzero(world.is_state)], float)


def written(table, form="{:.6f}", between=",", row="{cells}"):
    lines = (between.join(form.format(x) for x in each) for each in np.atleast_2d(table).tolist())
    return "\n".join(row.format(cells=line, i=i, n=i + 1) for i, line in enumerate(lines))
