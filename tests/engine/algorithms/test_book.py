"""The tabular methods against the books' own lines, and proof that those checks can fail."""

import inspect
import pkgutil

import pytest

from tests.engine.algorithms.book import CHECKS


@pytest.mark.parametrize("name", CHECKS)
def test_the_method_makes_the_books_updates(name):
    CHECKS[name]()


@pytest.mark.parametrize(
    ("name", "function", "right", "wrong"),
    [
        ("q-learning", "td.q_learning.update", "r + gamma * best_next", "gamma * (r + best_next)"),
        ("q-learning", "td.q_learning.update", "max(q[s_next])", "max(0, *q[s_next])"),
        ("q-learning", "core.agent.discount_after", "move.terminated", "move.terminated or move.truncated"),
        ("td0", "core.agent.discount_after", "move.terminated", "False"),
        ("td0", "td.td0.update", "(target - v[s])", "target"),
        ("sarsa", "td.sarsa.update", "q[s_next, a_next]", "max(q[s_next])"),
        ("expected-sarsa", "td.expected_sarsa.update", "(1 - epsilon) * ", ""),
        ("n-step-sarsa", "core.agent.discounted_rewards", "discount * ring", "ring"),
        ("double-q-learning", "td.double_q_learning.update", "q_next = q2[", "q_next = q1["),
        ("dyna-q", "td.dyna_q.plan", "one_move(agent, remembered)", "one_move(agent, remembered)._replace(r=_.r)"),
        ("dyna-q-plus", "td.dyna_q_plus.plan", "r + bonus", "r"),
        ("watkins-q-lambda", "td.lambdas.watkins", " * is_greedy", ""),
        ("td-lambda", "td.traces.begin_anew", "== 0", "< 0"),
        ("prioritized-sweeping", "td.queue.offer", "< priority:\n        _put", "> priority:\n        _put"),
        ("off-policy-mc", "monte_carlo.off_policy.learn", "[time + 1]", "[time]"),
        ("mc-prediction", "monte_carlo.episodes.is_usable_visit", "is_first or", "True or"),
        ("mc-exploring-starts", "monte_carlo.control.update", "gamma * later_return", "later_return"),
        ("mc-basic", "monte_carlo.basic.is_first_move", "== 0", "<= 1"),
        ("policy-evaluation", "planning.policy_evaluation.backup", "mean +=", "mean ="),
        ("value-iteration", "planning.value_iteration.backup", "best_lookahead(model, v, s)", "v[s]"),
        ("truncated-policy-iteration", "planning.policy_iteration.improve", ">= good_enough", "<= good_enough"),
    ],
)
def test_a_broken_rule_is_caught(monkeypatch, without_compiling, name, function, right, wrong):
    function = pkgutil.resolve_name(f"engine.algorithms.{function}")
    source, scope = inspect.getsource(function), {}
    assert source.count(right) == 1
    exec(source.replace(right, wrong), scope)
    with without_compiling():
        CHECKS[name]()
        monkeypatch.setattr(function, "__code__", scope[function.__name__].__code__)
        with pytest.raises(AssertionError):
            CHECKS[name]()
