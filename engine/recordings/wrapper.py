"""The Gymnasium wrapper that `record` returns."""

from typing import Any, SupportsFloat

import gymnasium

from engine.recordings.recorder import Recorder


class Recorded(gymnasium.Wrapper[int, int, int, int]):
    def __init__(self, env: gymnasium.Env[int, int], recorder: Recorder) -> None:
        super().__init__(env)
        self._recorder = recorder
        self._inner = env.unwrapped
        self._state = 0
        self._pair = 0, 0
        self._after_reset = True

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[int, dict[str, Any]]:
        self._state, info = self.env.reset(seed=seed, options=options)
        self._after_reset = True
        if "action_mask" in info:
            self._recorder.masks[int(self._state)] = info["action_mask"]
        return self._state, info

    def step(self, action: int) -> tuple[int, SupportsFloat, bool, bool, dict[str, Any]]:
        recorder = self._recorder
        before = recorder.copier.copy(*self._pair)
        state = int(getattr(self._inner, "s", self._state))  # Exploring starts set it by hand.
        self._state, reward, terminated, truncated, info = result = self.env.step(action)
        following = int(self._state)
        if "action_mask" in info:
            recorder.masks[following] = info["action_mask"]
        recorder.note(before, (state, int(action), float(reward), following, terminated, truncated, self._after_reset))
        self._after_reset, self._pair = False, (state, int(action))
        return result

    def close(self) -> None:
        self._recorder.close()
        super().close()
