"""Every implementation of blobs, by name."""

from fx.blobs import features
from fx.blobs.kernels import records as interpreted
from fx.blobs.kernels.ladder import records as ladder
from fx.blobs.kernels.multilevel import records as multilevel
from fx.blobs.kernels.rows import records as rows

#: All that a `BlobKernel` can be asked to do.
PLUGIN_FEATURES = features.WHOLE_PIXELS

CATALOG = {
    record.name: record
    for folder in (ladder, interpreted, rows, multilevel)
    for record in folder.RECORDS
}
