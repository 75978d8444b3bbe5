"""Reads numbers off a lesson's scene, as a student would."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from msgspec.structs import replace as changed

from engine.exact.solver import evaluate, solve
from engine.lessons.lesson import Moment
from engine.mdp.compiler import compile_world
from engine.mdp.path import likely_path
from engine.runs.outcome import Result


class Shown:
    """What a scene puts on screen. States are numbered from 1, in worlds without walls."""

    def __init__(self, scene):
        self.scene, self.world, self.mdp = scene, scene.world, compile_world(scene.world)
        self.gamma, self.rewards, self.count = self.world.gamma, self.world.rewards, scene.at.count
        self.settings = scene.run.settings

    @cached_property
    def run(self):
        return self.scene.played()

    @cached_property
    def optimum(self):
        return solve(self.mdp)

    @cached_property
    def painted(self):
        return evaluate(self.mdp, self.mdp.given_policy())

    @cached_property
    def result(self):
        if self.scene.view.source == "run":
            return Result.of_run(self.run)
        return solve(self.mdp, self.scene.view.epsilon) if self.scene.view.source == "optimum" else self.painted

    @property
    def values(self):
        return self.result.values[:-1]

    def v(self, state):
        return self.values[state - 1]

    def q(self, state, action):
        return self.result.q[state - 1, self.world.rules.actions.index(action)]

    def pi(self, state, action):
        return self.mdp.given_policy()[state - 1, self.world.rules.actions.index(action)]

    def best(self, state):
        return {self.world.rules.actions[index] for index in np.flatnonzero(self.result.best[state - 1])}

    def outcomes(self, state, action):
        """(next state, probability, reward), sorted."""
        found = self.mdp.outcomes(state - 1, self.world.rules.actions.index(action))
        return sorted((each.next + 1, each.probability, each.reward) for each in found)

    def reward(self, state, action):
        return sum(chance * reward for _, chance, reward in self.outcomes(state, action))

    def route(self, state=None):
        start = self.mdp.model.starts[0] if state is None else state - 1
        return likely_path(self.mdp, self.result.policy, self.result.values, start) + 1

    def moves(self, state=None):
        route = self.route(state)
        assert self.world.is_goal.ravel()[route[-1] - 1]
        return len(route) - 1

    def error(self, exact=None):
        return np.abs(self.result.values - (exact or self.optimum).values).max()

    def acts_optimally(self):
        return not (self.result.best & ~self.optimum.best).any()

    def at(self, count):
        return Shown(replace(self.scene, at=Moment(self.scene.at.unit, count)))

    def using(self, **settings):
        return Shown(replace(self.scene, run=changed(self.scene.run, settings=self.settings | settings)))

    def first_count(self, holds, stride=1):
        return next(count for count in range(stride, 500, stride) if holds(self.at(count))) // stride

    def positive(self):
        return np.count_nonzero(self.values > 0)

    def chances(self, state):
        return self.run.tables().policy[state - 1]
