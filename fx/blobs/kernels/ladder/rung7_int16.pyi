from fx.blobs.kernel import BlobKernel, Floats, Levels

class Int16(BlobKernel):
    rung: str
    def fill(
        self, levels: Levels, charge_xs: Floats, charge_ys: Floats, charge_strengths: Floats
    ) -> None: ...
