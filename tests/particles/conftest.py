import pytest

from fx.particles.suite.catalog import CATALOG

#: One of each kernel and number format that can do everything.
WHOLE = [
    f"{backend}-{numbers}-dynamic"
    for backend in ("python", "numpy", "cython")
    for numbers in ("float", "fixed")
]


@pytest.fixture(params=WHOLE)
def impl(request):
    return request.param


@pytest.fixture
def needs(particle_impl):
    """Call it with the features that a test uses, to skip an implementation that refuses them."""

    def skip_unless(*features):
        if lacking := set(features) - CATALOG[particle_impl].features:
            pytest.skip(f"no {', '.join(lacking)}")

    return skip_unless
