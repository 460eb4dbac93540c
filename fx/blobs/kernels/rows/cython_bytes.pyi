from typing import final

from fx.blobs.charges import Charges
from fx.blobs.kernels.rows.row_kernel import RowKernel
from fx.core.threads import ThreadLimit

@final
class Bytes(RowKernel):
    def __init__(self, charges: Charges, thread_limit: ThreadLimit) -> None: ...
