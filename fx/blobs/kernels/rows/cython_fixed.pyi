from typing import final

from fx.blobs.kernels.rows.row_kernel import RowKernel

@final
class Fixed(RowKernel): ...
