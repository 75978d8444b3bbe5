"""The cache is an aid: whatever state it is in, the numbers are right."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import main
from engine.jit import store

ROOT = Path(main.__file__).parent
KERNEL = """
{imports}
from engine.jit.kernels import kernel

@kernel
def scaled(x):
    return {call}(x)

print(scaled(2.0), sum(scaled.runnable.stats.cache_hits.values()))
"""
HELPER = """
import factors

def times(x):
    return factors.FACTOR * x
"""


@pytest.fixture
def run(tmp_path):
    """Runs a kernel from outside our tree, in a new process. Gives its result, and whether it was in the cache."""
    (tmp_path / "helpers.py").write_text(HELPER)
    (tmp_path / "temporary").mkdir()

    def run(factor=3, imports="from helpers import times", call="times", cache=tmp_path / "cache"):
        (tmp_path / "factors.py").write_text(f"FACTOR = {factor}")
        (tmp_path / "mine.py").write_text(KERNEL.format(imports=imports, call=call))
        variables = {"GRIDWORLD_STUDIO_CACHE": cache, "PYTHONPATH": ROOT, "TMPDIR": tmp_path / "temporary"}
        environment = os.environ | {name: str(path) for name, path in variables.items()}
        ended = subprocess.run([sys.executable, "-B", tmp_path / "mine.py"], env=environment, capture_output=True)
        assert ended.stderr == b""
        result, hits = ended.stdout.split()
        return float(result), hits == b"1"

    return run


@pytest.mark.parametrize(
    ("imports", "call"),
    [
        ("from helpers import times", "times"),
        ("import helpers", "helpers.times"),
        ("lazy from helpers import times", "times"),
        ("lazy import helpers", "helpers.times"),
    ],
)
def test_a_change_two_modules_away_is_noticed(run, imports, call):
    assert [run(factor, imports, call) for factor in (3, 3, 4)] == [(6, False), (6, True), (8, False)]


def test_a_damaged_cache_mends_itself(run, tmp_path):
    run()
    (file,) = (tmp_path / "cache").rglob("*.nbc")
    file.write_bytes(file.read_bytes()[:-100])
    assert [run(), run()] == [(6, False), (6, True)]


def test_a_cache_that_cannot_be_written_costs_only_time(run, tmp_path):
    assert run(cache=tmp_path / "helpers.py" / "cache") == (6, False)
    assert list((tmp_path / "temporary").iterdir()) == []


@pytest.mark.parametrize(
    "damage", [lambda _: b"", lambda old: bytes(len(old)), lambda old: old[:-1], lambda old: old[:-2] + b"X" + old[-1:]]
)
def test_any_damage_counts_as_missing(tmp_path, monkeypatch, damage):
    monkeypatch.setenv("GRIDWORLD_STUDIO_CACHE", str(tmp_path))
    store.save("a", b"machine code")
    assert store.load("a") == b"machine code"
    file = tmp_path / "kernels" / "a"
    file.write_bytes(damage(file.read_bytes()))
    assert store.load("a") is None


def test_the_window_gets_what_its_child_compiled_with_no_cache(tmp_path):
    script = """
from engine.runs import warm_up
if __name__ == "__main__":
    assert not warm_up.is_warm("policy-evaluation")
    warm_up.warm_up_elsewhere(("policy-evaluation",)).join()
    assert warm_up.is_warm("policy-evaluation")
"""
    (tmp_path / "parent.py").write_text(script)
    environment = os.environ | {"GRIDWORLD_STUDIO_CACHE": str(tmp_path / "parent.py"), "PYTHONPATH": str(ROOT)}
    ended = subprocess.run([sys.executable, tmp_path / "parent.py"], env=environment, capture_output=True, text=True)
    assert (ended.returncode, ended.stderr) == (0, "")


def test_a_file_that_is_no_module_is_cached_too(run):
    imports = "import runpy, sys; times = runpy.run_path(sys.path[0] + '/helpers.py')['times']"
    assert [run(imports=imports), run(imports=imports)] == [(6, False), (6, True)]
