"""Recording a student's loop, opening and checking the recording, their own rule, and the environments."""

import random
import tempfile
from collections import defaultdict
from pathlib import Path

import gymnasium
import numpy as np

import engine
from engine.files.opening import open_file
from tests.benchmarks.table import Row, best_seconds, times_as_fast

OURS = "gridworld_studio.gym:GridworldStudio-v0"
LAKE = "gym-frozenlake-8x8-slippery-g0.99"
TABLES = {
    "an array": lambda: np.full((64, 4), 0.5),
    "a dictionary of arrays": lambda: defaultdict(lambda: np.full(4, 0.5)),
    "lists": lambda: [[0.5] * 4 for _ in range(64)],
}


def learn(q, steps, path=None, gamma=0.99):
    """As lean as a student's loop gets, so that recording has nothing to hide behind."""
    env = gymnasium.make("FrozenLake8x8-v1")
    env = engine.record(env, q, path, gamma=0.99) if path else env
    chance = random.Random(0)
    s, _ = env.reset(seed=0)
    for _ in range(steps):
        a = chance.randrange(4) if chance.random() < 0.5 else max(range(4), key=q[s].__getitem__)
        s_next, r, terminated, truncated, _ = env.step(a)
        q[s][a] += 0.1 * (r + gamma * max(q[s_next]) * (not terminated) - q[s][a])
        s = env.reset()[0] if terminated or truncated else s_next
    env.close()


def update(q, s, a, r, s_next, alpha, gamma):
    q[s, a] += alpha * (r + gamma * q[s_next].max() - q[s, a])


def walk(env, steps, actions):
    env.reset(seed=0)
    for step in range(steps):
        _, _, terminated, truncated, _ = env.step(actions[step % len(actions)])
        if terminated is True or truncated is True:
            env.reset()


def rows():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "run.npz")
        for name, table in TABLES.items():
            cost = 1 / times_as_fast(lambda t=table: learn(t(), 30_000, path), lambda t=table: learn(t(), 30_000), 3)
            yield Row(f"Recording FrozenLake 8x8 in {name}", "the same loop", cost, 2, "x the time", False)
        for name, gamma in (("right", 0.99), ("wrong", 1.0)):
            learn(TABLES["an array"](), 1_000_000, path, gamma)
            seconds = best_seconds(lambda: engine.check(path, "q-learning"), 1)
            yield Row(f"Checking a million {name} steps", "the clock", seconds, 5, "s", False)
        yield Row("A million steps on disk", "", path.stat().st_size / 1e6, 15, "MB", False)
        yield Row("Opening them", "the clock", best_seconds(lambda: open_file(path), 3), 1, "s", False)
        seconds = best_seconds(lambda: engine.replay(path).curves(), 2)
        yield Row("Opening and playing them, with their curves", "the clock", seconds, 1.5, "s", False)
    lake = engine.compile(engine.example(LAKE))
    pace = times_as_fast(*(lambda each=each: engine.run(lake, each, steps=5e6) for each in (update, "q-learning")))
    yield Row("A user's Q-learning rule", "ours", pace, 0.5)
    actions = np.random.default_rng(0).integers(4, size=(97, 256))
    ours, theirs = gymnasium.make(OURS, world=LAKE, max_episode_steps=200), gymnasium.make("FrozenLake8x8-v1")
    single = actions[:, 0].tolist()
    pace = times_as_fast(lambda: walk(ours, 20_000, single), lambda: walk(theirs, 20_000, single))
    yield Row("A step through gymnasium.make", "FrozenLake 8x8", pace, 2)
    ours = gymnasium.make_vec(OURS, 256, world=LAKE, max_episode_steps=200)
    theirs = gymnasium.make_vec("FrozenLake8x8-v1", 256)
    pace = times_as_fast(lambda: walk(ours, 200, actions), lambda: walk(theirs, 200, actions), 3)
    yield Row("256 environments through make_vec", "FrozenLake 8x8", pace, 50)
