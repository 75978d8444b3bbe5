"""Each tabular method in a few plain lines, as the books give it. A check feeds them the moves that the engine made."""

import numpy as np

from engine.algorithms.core.records import Tick
from engine.runs.run import Run
from tests.engine.worlds import make

# Endings, a time limit and a first value other than 0, so that a wrong bootstrap shows.
WORLD = make(["S..H", ".#X.", "...G"], gamma=0.9, slip=0.2, floor=-0.1)
ALPHA, EPSILON, GAMMA, FIRST = 0.3, 0.25, 0.9, 0.5
STEPS = 250


def started(name, **settings):
    run = Run(WORLD, name)
    offered = {"alpha": ALPHA, "epsilon": EPSILON, "initial_value": FIRST, "episode_length": 7}
    return Run(WORLD, name, {key: value for key, value in offered.items() if key in run.task.settings} | settings, 4)


def first_q(run):
    return np.full((run.mdp.rows, 4), FIRST)


def moves_of(run, steps=STEPS):
    for _ in range(steps):
        run.advance("steps")
        yield run.algorithm.trail(run.state)[0][-1]


def episodes_of(run):
    """Each move comes with the action that was chosen to follow it, even where the time limit came first."""
    episode = []
    for move in moves_of(run):
        if episode and episode[-1][1] >= 0:
            assert move.a == episode[-1][1]
        episode.append((move, int(run.clock.next_action)))
        if move.terminated or move.truncated:
            yield episode
            episode = []
            if run.count("steps") > STEPS - 10:
                return


def assert_has(run, table):
    tables, acting = run.tables(), run.mdp.model.acting
    np.testing.assert_allclose((tables.q if table.ndim == 2 else tables.values)[acting], table[acting], atol=1e-12)


def td0():
    run = started("td0")
    v = np.full(run.mdp.rows, FIRST)
    for m in moves_of(run):
        v[m.s] += ALPHA * (m.r + (0 if m.terminated else GAMMA * v[m.s_next]) - v[m.s])
    assert_has(run, v)


def q_learning(name="q-learning", extra_updates=0, **settings):
    run = started(name, **settings)
    q, seen = first_q(run), {}
    for real in moves_of(run):
        seen[real.s, real.a, real.s_next] = real
        rehearsed = run.algorithm.trail(run.state)[1][::-1][:extra_updates][::-1]
        assert all(each.kind in (Tick.PLAN, Tick.REPLAY) for each in rehearsed)
        for m in (real, *(seen[each.s, each.a, each.s_next] for each in rehearsed)):
            q[m.s, m.a] += ALPHA * (m.r + (0 if m.terminated else GAMMA * q[m.s_next].max()) - q[m.s, m.a])
    assert_has(run, q)


def expected_sarsa():
    run = started("expected-sarsa")
    q = first_q(run)
    for m in moves_of(run):
        pi = EPSILON / 4 + (1 - EPSILON) * np.eye(4)[q[m.s_next].argmax()]
        q[m.s, m.a] += ALPHA * (m.r + (0 if m.terminated else GAMMA * pi @ q[m.s_next]) - q[m.s, m.a])
    assert_has(run, q)


def sarsa(name="sarsa", **settings):
    run, n = started(name, **settings), settings.get("n", 1)
    q = first_q(run)
    for episode in episodes_of(run):
        for t, (m, _) in enumerate(episode):
            ahead = episode[t : t + n]
            last, a_next = ahead[-1]
            G = sum(GAMMA**k * each.r for k, (each, _) in enumerate(ahead))
            G += 0 if last.terminated else GAMMA ** len(ahead) * q[last.s_next, a_next]
            q[m.s, m.a] += ALPHA * (G - q[m.s, m.a])
        assert_has(run, q)


def n_step_td(n=3):
    run = started("n-step-td", n=n)
    v = np.full(run.mdp.rows, FIRST)
    for episode in episodes_of(run):
        for t, (m, _) in enumerate(episode):
            ahead = [each for each, _ in episode[t : t + n]]
            G = sum(GAMMA**k * each.r for k, each in enumerate(ahead))
            v[m.s] += ALPHA * (G + (0 if ahead[-1].terminated else GAMMA ** len(ahead) * v[ahead[-1].s_next]) - v[m.s])
        assert_has(run, v)


def with_traces(name, traces):
    """With a trace for every entry, as the book keeps them."""
    run = started(name, traces=traces, **{"lambda": 0.7})
    table = np.full(run.mdp.rows, FIRST) if name == "td-lambda" else first_q(run)
    for episode in episodes_of(run):
        z = np.zeros(table.shape)
        for m, a_next in episode:
            own, taken = (m.s, m.a)[: table.ndim], (m.s_next, a_next)[: table.ndim]
            later = table[m.s_next].max() if name == "watkins-q-lambda" else table[taken]
            is_cut = name == "watkins-q-lambda" and table[taken] < later
            z[own] = 1 + z[own] * (traces == "accumulating")
            table += ALPHA * (m.r + (0 if m.terminated else GAMMA * later) - table[own]) * z
            z *= 0 if is_cut else GAMMA * 0.7
        assert_has(run, table)


def linear(name):
    run = started(name, features="polynomial", order=1, alpha=0.05, initial_spread=1)
    phi = [np.array([1, 2 * j / 3 - 1, 2 * i / 2 - 1]) for i in range(3) for j in range(4)] + [np.zeros(3)]
    w = run.state.own.w.copy()
    for episode in episodes_of(run):
        for m, a_next in episode:
            q_next, a = w @ phi[m.s_next], m.a * (name != "td-linear")
            later = 0 if m.terminated else q_next[a_next] if name == "sarsa-linear" else q_next.max()
            w[a] += 0.05 * (m.r + GAMMA * later - w[a] @ phi[m.s]) * phi[m.s]
        assert_has(run, (phi @ w.T).squeeze())


def dyna_q_plus():
    run = started("dyna-q-plus", planning_steps=3, model_depth=1, kappa=0.05)
    q, model, last_tried = first_q(run), {}, np.zeros((run.mdp.rows, 4))
    for t, m in enumerate(moves_of(run), 1):
        model = {(m.s, a): (0, m.s, False) for a in range(4)} | model | {(m.s, m.a): (m.r, m.s_next, m.terminated)}
        last_tried[m.s, m.a] = t
        for s, a in [(m.s, m.a), *((each.s, each.a) for each in run.algorithm.trail(run.state)[1][-3:])]:
            r, s_next, ends = model[s, a]
            bonus = 0.05 * np.sqrt(t - last_tried[s, a])
            q[s, a] += ALPHA * (r + bonus + (0 if ends else GAMMA * q[s_next].max()) - q[s, a])
    assert_has(run, q)


def prioritized_sweeping():
    run = started("prioritized-sweeping", planning_steps=3, theta=0.01)
    q, seen, queue, done = first_q(run), {}, {}, 0

    def error(pair):
        return np.mean([m.r + (0 if m.terminated else GAMMA * q[m.s_next].max()) for m in seen[pair]]) - q[pair]

    def enqueue(pair):
        if abs(error(pair)) > 0.01:
            queue[pair] = max(queue.get(pair, 0), abs(error(pair)))

    for m in moves_of(run):
        seen.setdefault((m.s, m.a), []).append(m)
        enqueue((m.s, m.a))
        made, done = run.clock.updates - done, run.clock.updates
        for each in run.algorithm.trail(run.state)[1][::-1][:made][::-1]:
            assert queue.pop((each.s, each.a)) >= max(queue.values(), default=0) - 1e-12
            q[each.s, each.a] += ALPHA * error((each.s, each.a))
            for pair in [pair for pair, moves in seen.items() if any(m.s_next == each.s for m in moves)]:
                enqueue(pair)
        assert made == 3 or not queue
    assert_has(run, q)


def off_policy_mc(sampling):
    book = {"alpha": 1, "alpha_decay": 1, "skip_near_cut": False, "random_first_action": False, "exploring_moves": 0}
    run = started("off-policy-mc", sampling=sampling, visits="every", **book)
    q, samples = first_q(run), {}
    for episode in episodes_of(run):
        greedy = abs(q - q.max(axis=1, keepdims=True)) < 1e-10
        pi = greedy / greedy.sum(axis=1, keepdims=True)
        ratios = [pi[m.s, m.a] / (EPSILON / 4 + (1 - EPSILON) * pi[m.s, m.a]) for m, _ in episode]
        for t, (m, _) in enumerate(episode):
            G = sum(GAMMA**k * each.r for k, (each, _) in enumerate(episode[t:]))
            samples.setdefault((m.s, m.a), []).append((np.prod(ratios[t + 1 :]), G))
            W, G = np.transpose(samples[m.s, m.a])
            if divisor := W.sum() if sampling == "weighted" else len(W):
                q[m.s, m.a] = W @ G / divisor
        assert_has(run, q)


def double_q_learning():
    run = started("double-q-learning")
    tables, heads = np.array([first_q(run)] * 2), 0
    for m in moves_of(run):
        possible = []
        for one, other in ((0, 1), (1, 0)):
            for best in np.flatnonzero(tables[one, m.s_next] == tables[one, m.s_next].max()):
                target = m.r + (0 if m.terminated else GAMMA * tables[other, m.s_next, best])
                possible.append((one, tables.copy()))
                possible[-1][1][one, m.s, m.a] += ALPHA * (target - tables[one, m.s, m.a])
        fitting = [each for each in possible if np.allclose(each[1], run.state.own[1:], rtol=0, atol=1e-12)]
        assert fitting
        side, tables = fitting[0]
        heads += side
    assert 0.35 < heads / STEPS < 0.65
    assert_has(run, tables.mean(axis=0))


def monte_carlo(name, visits):
    run = started(name, visits=visits, alpha=1, alpha_decay=1, skip_near_cut=False)
    table, returns = np.full(run.mdp.rows, FIRST) if name == "mc-prediction" else first_q(run), {}
    for episode in episodes_of(run):
        entries = [(m.s, m.a)[: table.ndim] for m, _ in episode]
        for t, entry in enumerate(entries):
            if visits == "every" or entry not in entries[:t]:
                returns.setdefault(entry, []).append(sum(GAMMA**k * m.r for k, (m, _) in enumerate(episode[t:])))
                table[entry] = np.mean(returns[entry])
        assert_has(run, table)


def mc_basic():
    run = started("mc-basic", episodes_per_pair=2)
    for _ in range(2):
        pi, returns = run.tables().policy.argmax(axis=1), {}
        for _ in range(2 * run.mdp.pair_count):
            before = run.count("steps")
            run.advance("episodes")
            episode = run.algorithm.trail(run.state)[0][before - run.count("steps") :]
            assert (episode["a"][1:] == pi[episode["s"][1:]]).all()
            returns.setdefault((episode[0].s, episode[0].a), []).append(episode["r"] @ GAMMA ** episode["t"])
        q = first_q(run)
        for entry, each in returns.items():
            q[entry] = np.mean(each)
        assert len(returns) == run.mdp.pair_count
        assert_has(run, q)
        assert_has(run, (run.tables().policy * q).sum(axis=1))


def lookahead(run, v):
    pairs = np.ndindex(run.mdp.rows, 4)
    return np.reshape([sum(p * (r + GAMMA * v[to]) for p, to, r in run.mdp.outcomes(*pair)) for pair in pairs], (-1, 4))


def sweeps(name, combine):
    run = started(name)
    v = FIRST * run.mdp.model.can_act
    for _ in range(5):
        v = combine(lookahead(run, v), axis=1)
        run.advance("sweeps")
        assert_has(run, v)


def policy_iteration(name, evaluations, **settings):
    run = started(name, first_policy="random", **settings)
    v, pi = FIRST * run.mdp.model.can_act, run.tables().policy
    for _ in range(3):
        for _ in range(evaluations):
            v = (pi * lookahead(run, v)).sum(axis=1)
        run.advance("phases", 2)
        np.testing.assert_allclose(run.tables().values, v, atol=1e-9)
        pi, q = run.tables().policy, lookahead(run, v)
        np.testing.assert_allclose((pi * q).sum(axis=1), q.max(axis=1), atol=1e-8)


CHECKS = {
    "policy-evaluation": lambda: sweeps("policy-evaluation", np.mean),
    "value-iteration": lambda: sweeps("value-iteration", np.max),
    "policy-iteration": lambda: policy_iteration("policy-iteration", 250, evaluation="solve"),
    "truncated-policy-iteration": lambda: policy_iteration("truncated-policy-iteration", 3, m=3),
    "mc-prediction": lambda: [monte_carlo("mc-prediction", visits) for visits in ("first", "every")],
    "mc-basic": mc_basic,
    "mc-exploring-starts": lambda: monte_carlo("mc-exploring-starts", "first"),
    "mc-epsilon-greedy": lambda: monte_carlo("mc-epsilon-greedy", "every"),
    "td0": td0,
    "sarsa": sarsa,
    "expected-sarsa": expected_sarsa,
    "n-step-sarsa": lambda: sarsa("n-step-sarsa", n=3),
    "q-learning": lambda: [q_learning(), q_learning(extra_updates=2, replay=2)],
    "double-q-learning": double_q_learning,
    "dyna-q": lambda: q_learning("dyna-q", extra_updates=3, planning_steps=3),
    "dyna-q-plus": dyna_q_plus,
    "prioritized-sweeping": prioritized_sweeping,
    "n-step-td": n_step_td,
    "off-policy-mc": lambda: [off_policy_mc(sampling) for sampling in ("weighted", "ordinary")],
    **{
        name: lambda name=name: [with_traces(name, traces) for traces in ("replacing", "accumulating")]
        for name in ("td-lambda", "sarsa-lambda", "watkins-q-lambda")
    },
    **{name: lambda name=name: linear(name) for name in ("td-linear", "sarsa-linear", "q-learning-linear")},
}
