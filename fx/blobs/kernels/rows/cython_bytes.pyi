from typing import final

from fx.blobs.charges import Charges
from fx.blobs.kernels.rows.row_kernel import RowKernel
from fx.core.team import Team

@final
class Bytes(RowKernel):
    def __init__(self, charges: Charges, team: Team) -> None: ...
