import numpy as np

import fx


@fx.register("my-wrong", "[bold]right but for one pixel")
class Wrong(fx.BlobKernel):
    def fill(self, levels, x, y, strengths):
        fx.Blobs((self.width, self.height), np.c_[x, y], strengths, impl="cython-direct").draw(
            levels
        )
        levels[2, 3] = 200
