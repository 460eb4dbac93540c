from dataclasses import replace
from functools import partial

from fx.measure import sources
from fx.registry import KINDS

CATALOG = KINDS["blobs"].catalog


def test_an_entrant_keeps_its_switches_and_its_source():
    record = CATALOG["numpy-fixed"]
    entrant = sources.entrant("blobs", replace(record, kernel=partial(record.kernel, on=1)))
    assert entrant.switches["on"] == "1"
    assert entrant.digest == sources.digest((sources.ROOT / entrant.source).read_text("utf-8"))


def test_a_kernels_files_are_its_own_and_its_base_classes():
    files = sources.kernel_files(CATALOG["numpy-fixed"])
    assert files >= {CATALOG["numpy-fixed"].source, sources.PACKAGE / "blobs" / "kernel.py"}
    assert not any(file.suffix == ".pxd" for file in files)
    tuned = CATALOG["cython-multilevel"]
    assert sources.kernel_files(tuned) >= set(tuned.source.parent.glob("*.pxd")) != set()
