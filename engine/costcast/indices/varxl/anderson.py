"""Anderson acceleration of a fixed-point iteration whose plain steps never grow."""

import numpy as np

from costcast.arrays import Floats

MEMORY = 8
RIDGE = 1e-8


class Anderson:
    """Mixes the last few steps so that they cancel, and backs out when that did harm."""

    def __init__(self, size: int) -> None:
        self.step_changes = np.zeros((MEMORY, size))
        self.end_changes = np.zeros((MEMORY, size))
        self.count = 0
        self.last: tuple[Floats, Floats, float] | None = None

    def advance(self, point: Floats, step: Floats) -> Floats:
        """The next point to try, given that the plain iteration would go to `point + step`."""
        end, size = point + step, float(np.vdot(step, step))
        last, self.last = self.last, (step, end, size)
        if last is None or not size:
            return end
        last_step, last_end, last_size = last
        if self.count and size > last_size:
            self.count, self.last = 0, None
            return last_end
        self.step_changes[self.count % MEMORY] = (step - last_step).ravel()
        self.end_changes[self.count % MEMORY] = (end - last_end).ravel()
        self.count += 1
        changes = self.step_changes[: self.count]
        system = changes @ changes.T
        system.flat[:: len(system) + 1] += RIDGE * (system.trace() + size)
        weights = np.linalg.solve(system, changes @ step.ravel())
        return end - (weights @ self.end_changes[: self.count]).reshape(end.shape)
