from contextlib import contextmanager

import numpy as np
import pytest

from engine.jit.kernels import Kernel


@pytest.fixture
def without_compiling(monkeypatch):
    """As NUMBA_DISABLE_JIT=1 does, but for a while, in a process whose kernels may be compiled already."""

    @contextmanager
    def plain_python():
        with monkeypatch.context() as patch, np.errstate(all="ignore"):
            patch.setattr(Kernel, "__call__", lambda self, *arguments: self.function(*arguments))
            yield

    return plain_python
