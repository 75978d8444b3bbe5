"""Students' loops, right or with a bug. Each works out its own first wrong step, from the book's update beside it."""

import random
from collections import defaultdict

import gymnasium
import numpy as np

import engine

ENVIRONMENTS = {
    "lake": lambda: gymnasium.make("FrozenLake-v1", desc=["SFF", "FHF", "FFG"], max_episode_steps=12),
    "cliff": lambda: gymnasium.make("CliffWalking-v1", max_episode_steps=60),
    "taxi": lambda: gymnasium.make("Taxi-v4", max_episode_steps=40),
    "zhao": lambda: gymnasium.make("gridworld_studio.gym:GridworldStudio-v0", max_episode_steps=30),
}
# Of the step, the episode and the entry's count of updates.
ALPHAS = {
    "constant": lambda t, episode, n: 0.3,
    "by step": lambda t, episode, n: 0.5 * 0.9995**t,
    "by episode": lambda t, episode, n: max(0.05, 0.7 * 0.98**episode),
    "stairs": lambda t, episode, n: 0.8 / 2 ** (episode // 20),
    "average": lambda t, episode, n: 1 / n,
    "power": lambda t, episode, n: n**-0.7,
    "both": lambda t, episode, n: 0.9 * 0.995**episode / n**0.3,
}
TABLES = {
    "zeros": lambda shape, rng: np.zeros(shape),
    "float32": lambda shape, rng: np.zeros(shape, np.float32),
    "random": lambda shape, rng: rng.normal(size=shape),
    "lists": lambda shape, rng: rng.normal(size=shape).tolist(),
    "dictionary": lambda shape, rng: defaultdict(lambda: np.full(shape[1], 0.5)),
    "random dictionary": lambda shape, rng: defaultdict(lambda: rng.normal(size=shape[1])),
}


def towards(u, target):
    return u.old + u.alpha * (target - u.old)


def ended(u, value):
    return 0.0 if u.terminated else value


# Each with a word of the sentence that names it, or None. `u.later` is what the book puts after γ.
BUGS = {
    "discounted reward": (lambda u: towards(u, u.gamma * (u.r + u.later)), "γ(r + v)"),
    "no gamma": (lambda u: towards(u, u.r + u.later), "γ is missing"),
    "other gamma": (lambda u: towards(u, u.r + 0.99 * u.later), "γ = 0.99"),
    "assigns": (lambda u: u.alpha * (u.r + u.gamma * u.later - u.old), "= for +="),
    "keeps old": (lambda u: u.old + u.alpha * (u.r + u.gamma * u.later), "not subtracted"),
    "wrong sign": (lambda u: u.old - (u.right - u.old), "wrong sign"),
    "limit ends": (lambda u: towards(u, u.r + u.gamma * u.later * (not u.truncated)), "time limit"),
    "through ending": (lambda u: towards(u, u.r + u.gamma * u.unended), "through an ending"),
    "max from 0": (lambda u: towards(u, u.r + u.gamma * max(u.later, 0)), "starts from 0"),
    "action left out": (lambda u: towards(u, u.r + u.gamma * ended(u, max(u.row[:-1]))), "is left out"),
    "Sarsa's": (lambda u: towards(u, u.r + u.gamma * ended(u, u.row[u.a_next])), "Sarsa's"),
    "Q-learning's": (lambda u: towards(u, u.r + u.gamma * ended(u, max(u.row))), "Q-learning's"),
    "gamma squared": (lambda u: towards(u, u.r + u.gamma**2 * u.later), None),
    "min": (lambda u: towards(u, u.r + u.gamma * ended(u, min(u.row))), None),
    "late bonus": (lambda u: towards(u, u.r + u.gamma * u.later + 0.1 * (u.t > 700)), None),
    "late sign": (lambda u: towards(u, u.r + u.gamma * u.later * (-1 if u.t > 700 else 1)), None),
    "once too short": (lambda u: u.old + (u.right - u.old) * (0.9 if u.t in range(700, 702) else 1), None),
    "skips some": (lambda u: u.old if u.t % 97 == 96 else u.right, None),
}


class Update:
    def __init__(self, **terms):
        vars(self).update(terms)


def td_loop(path, method, world="cliff", alpha="constant", table="zeros", bug=None, seed=0, steps=1500, gamma=0.9):
    """Gives the first wrong step, with its state, action, right value and written value; or None."""
    env = ENVIRONMENTS[world]()
    actions = int(env.action_space.n)
    q = TABLES[table]((int(env.observation_space.n), actions), np.random.default_rng(seed))
    if method == "td0":
        q = np.array(q)[:, 0].copy()
    env = engine.record(env, q, path, gamma=gamma)
    chance = random.Random(seed)
    counts = defaultdict(int)
    wrong, episode = None, 0

    def choose(s):
        if method == "td0" or chance.random() < epsilon:
            return chance.randrange(actions)
        return chance.choice([a for a in range(actions) if q[s][a] == max(q[s])])

    epsilon = 0.5
    s, _ = env.reset(seed=seed)
    a = choose(s)
    for t in range(steps):
        s_next, r, terminated, truncated, _ = env.step(a)
        a_next = choose(s_next)
        own, column = (q, s) if method == "td0" else (q[s], a)
        row = [q[s_next]] if method == "td0" else list(q[s_next])
        unended = {
            "sarsa": row[a_next % len(row)],
            "expected-sarsa": (1 - epsilon) * max(row) + epsilon * sum(row) / len(row),
        }.get(method, max(row))
        counts[s, column] += 1
        u = Update(t=t, r=r, row=row, a_next=a_next, gamma=gamma, terminated=terminated, truncated=truncated)
        u.old, u.alpha = own[column], ALPHAS[alpha](t, episode, counts[s, column])
        u.unended, u.later = unended, ended(u, unended)
        u.right = towards(u, r + gamma * u.later)
        own[column] = BUGS[bug][0](u) if bug else u.right
        # Of an episode's last move, a′ is never seen.
        could_be_right = method == "sarsa" and truncated and not terminated and bug == "Q-learning's"
        if not (wrong or could_be_right) and abs(own[column] - u.right) > 1e-11 * max(abs(u.right), abs(u.old)):
            wrong = t, s, None if method == "td0" else a, u.right, own[column]
        s, a = s_next, a_next
        if terminated or truncated:
            episode += 1
            epsilon = epsilon if alpha == "constant" else max(0.1, epsilon * 0.99)
            s, _ = env.reset()
            a = choose(s)
    env.close()
    return wrong


def monte_carlo_loop(path, visits="first", alpha="average", bug=None, world="lake", of_q=True, episodes=150, seed=0):
    """Gives the last step of the first episode after which the table is not the book's."""
    env = ENVIRONMENTS[world]()
    table = np.zeros((env.observation_space.n, env.action_space.n)[: 1 + of_q])
    env = engine.record(env, table, path, gamma=0.9)
    env.reset(seed=seed)
    chance = random.Random(seed)
    counts = np.zeros(table.shape)
    wrong, t = None, -1

    def learn(table, counts, moves, episode, bug):
        entries = [entry for entry, _ in moves]
        total = 0.0
        for index, (entry, r) in reversed(list(enumerate(moves))):
            total = {"no gamma": r + total, "discounted reward": 0.9 * (r + total)}.get(bug, r + 0.9 * total)
            others = entries[index + 1 :] if bug == "last visit" else entries[:index]
            if visits == "every" or entry not in others:
                counts[entry] += 1
                target = total * (0.5 if bug == "halved late" and episode > 50 else 1)
                table[entry] += ALPHAS[alpha](0, episode, counts[entry]) * (target - table[entry])

    for episode in range(episodes):
        s, _ = env.reset()
        moves, done = [], False
        while not done:
            a = chance.randrange(env.action_space.n)
            s_next, r, terminated, truncated, _ = env.step(a)
            moves.append(((s, a)[: 1 + of_q], r))
            s, done, t = s_next, terminated or truncated, t + 1
        right = table.copy()
        learn(right, counts.copy(), moves, episode, None)
        learn(table, counts, moves, episode, bug)
        if wrong is None and not np.allclose(table, right, rtol=1e-10, atol=0):
            wrong = t
    env.close()
    return wrong


def planner_loop(path, env, order="two arrays", bug=None, policy=None, sweeps=12, dtype=float, gamma=0.9):
    """Value iteration, or with a policy its evaluation. Gives the first wrong sweep, and the state."""
    P = env.unwrapped.P
    V = np.zeros(len(P), dtype)
    chance = random.Random(0)
    wrong = None

    def backup(values, s, bug):
        qs = []
        for outcomes in list(P[s].values())[: -1 if bug == "action left out" else None]:
            terms = []
            for p, s_next, r, done in outcomes:
                later = 0.0 if done and bug != "through ending" else values[s_next]
                target = {"no gamma": r + later, "discounted reward": gamma * (r + later)}.get(bug, r + gamma * later)
                terms.append(p * target)
            qs.append(terms[-1] if bug == "assigns" else sum(terms))
        value = max(qs) if policy is None else sum(p * q for p, q in zip(policy[s], qs, strict=False))
        return {"max from 0": max(value, 0), "keeps old": value + values[s], "halved": value / 2}.get(bug, value)

    for k in engine.record_sweeps(env, V, path, gamma, sweeps=sweeps, policy=policy):
        new = V.copy()
        states = list(P)[:: -1 if order == "backward" else 1]
        if order == "shuffled":
            chance.shuffle(states)
        for s in states:
            read = V if order == "two arrays" else new
            right, new[s] = backup(read, s, None), backup(read, s, bug)
            if wrong is None and bug and abs(new[s] - right) > 1e-11:
                wrong = k, s
        V = new
    return wrong
