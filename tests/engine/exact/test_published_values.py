"""The tables of the books and of Gymnasium, through the command line. The fixture names each one's source."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from engine.files.examples import example
from engine.files.world_file import save_world
from tests.engine.cli.commands import data

CASES = json.loads((Path(__file__).parents[1] / "fixtures" / "published-values.json").read_bytes())
PLANNERS = {
    "solve": ["value-iteration", "policy-iteration", "truncated-policy-iteration"],
    "evaluate": ["policy-evaluation"],
}


@pytest.mark.parametrize("name", CASES)
def test_a_published_table(name, tmp_path):
    case, path = CASES[name], tmp_path / "world.json"
    world = example(case["example"]).world
    save_world(path, replace(world, gamma=case.get("gamma", world.gamma)))
    command, *options = case["command"].split()
    expected = np.array(case["values"], float)

    values = np.array(data(command, path, *options)["values"], float)
    np.testing.assert_allclose(values, expected, rtol=0, atol=case["tolerance"])
    for planner in PLANNERS.get(case["command"], ()):
        result = data("run", path, "--algorithm", planner)
        assert result["status"] == "converged", planner
        np.testing.assert_allclose(np.array(result["values"], float), values, rtol=0, atol=1.001e-6)


@pytest.mark.parametrize("length", [1, 2, 3, 4, 14, 15, 30])
def test_mc_basic_ends_on_value_iterations_iterate_in_zhaos_fig_5_4(length):
    iterate = data("run", "zhao-fig3.4d", "--algorithm", "value-iteration", "--sweeps", length)["values"]
    for seed in range(5):
        ended = data(
            "run", "zhao-fig3.4d", "--algorithm", "mc-basic", "--set", f"episode_length={length}", "--seed", seed
        )
        assert ended["status"] == "converged"
        np.testing.assert_allclose(ended["values"], iterate, atol=1e-9)
