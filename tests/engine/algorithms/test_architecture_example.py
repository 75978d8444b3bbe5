"""The method that docs/architecture.md adds."""

import re
import runpy

import numpy as np

import gridworld_studio as gs
from engine.algorithms.catalogue import CATALOGUE
from resources import RESOURCES


def test_the_manuals_method_finds_the_optimum_from_outside_the_tree(tmp_path, monkeypatch):
    (source,) = re.findall(r"```python\n(.*?)```", (RESOURCES.parent / "docs" / "architecture.md").read_text(), re.S)
    (tmp_path / "curious.py").write_text(source)
    monkeypatch.setitem(CATALOGUE, "curious", runpy.run_path(tmp_path / "curious.py")["Curious"]())
    world = gs.example("zhao-fig3.4a")
    np.testing.assert_allclose(gs.run(world, "curious").q, gs.solve(world).q, atol=0.02)
