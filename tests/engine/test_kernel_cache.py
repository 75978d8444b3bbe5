import os
import subprocess
import sys

SCRIPT = """
import numpy as np, sys
from engine.mdp.bellman import best_actions
q = np.array([[1.0, 2.0]])
q.flags.writeable = sys.argv[1] == "writeable"
assert best_actions(q).tolist() == [[False, True]]
"""


def test_processes_that_compile_at_once_never_share_a_file(tmp_path):
    def compile_for(kind):
        subprocess.run(
            [sys.executable, "-c", SCRIPT, kind],
            env={**os.environ, "GRIDWORLD_STUDIO_CACHE": str(tmp_path)},
            check=True,
        )

    compile_for("writeable")
    # The second process now finds no index, as if it had looked just before the first one wrote it.
    (index,) = tmp_path.rglob("*.nbi")
    index.unlink()
    compile_for("frozen")
    compile_for("frozen")
    assert len(list(tmp_path.rglob("*.nbc"))) == 2
