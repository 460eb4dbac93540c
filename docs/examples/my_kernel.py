"""Your own idea in the race: fx race blobs --plugin docs/examples/my_kernel.py"""

import numpy as np

import fx


@fx.register("my-window", "one table twice the frame's size, and a window on it per charge")
class Window(fx.BlobKernel):
    def prepare(self):
        dy, dx = np.ogrid[-self.height : self.height, -self.width : self.width]
        self.table = (1 / np.maximum(np.hypot(dx, dy), 1)).astype(np.float32)

    def fill(self, levels, x, y, strengths):
        sums = np.zeros(levels.shape, np.float32)
        for column, row, strength in zip(x, y, strengths, strict=True):
            if 0 <= column < self.width and 0 <= row < self.height:
                window = self.table[self.height - int(row) :, self.width - int(column) :]
                sums += np.float32(strength) * window[: self.height, : self.width]
            else:
                dy, dx = np.ogrid[: self.height, : self.width]
                sums += strength / np.maximum(np.hypot(dx - column, dy - row), 1)
        levels[:] = sums.clip(0, 255)
