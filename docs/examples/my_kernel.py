"""Your own idea in the race: fx race blobs --plugin docs/examples/my_kernel.py"""

import numpy as np

import fx


@fx.register("my-window", "one table twice the frame's size, and a window on it per charge")
class Window(fx.BlobKernel):
    def prepare(self):
        dy, dx = np.ogrid[-self.height : self.height, -self.width : self.width]
        self.table = (1 / np.maximum(np.hypot(dx, dy), 1)).astype(np.float32)

    def fill(self, levels, x, y, strengths):
        # Enough for the scenes, whose charges stay on screen.
        sums = np.zeros(levels.shape, np.float32)
        for left, top, strength in zip(self.width - x, self.height - y, strengths, strict=True):
            window = self.table[int(top) :, int(left) :][: self.height, : self.width]
            sums += np.float32(strength) * window
        levels[:] = sums.clip(0, 255)
