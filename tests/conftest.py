import os

import pytest
from hypothesis import HealthCheck, settings

os.environ["SDL_VIDEODRIVER"] = "dummy"

from fx import registry
from fx.measure.workloads import enter_peers

settings.register_profile(
    "fx",
    max_examples=int(os.environ.get("FX_EXAMPLES", 40)),
    derandomize=True,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("fx")
enter_peers()


def pytest_generate_tests(metafunc):
    """A test that takes `blob_impl` or `particle_impl` runs on every registered one."""
    for argument, effect in ("blob_impl", "blobs"), ("particle_impl", "particles"):
        if argument in metafunc.fixturenames:
            metafunc.parametrize(argument, list(registry.CATALOGS[effect]))


@pytest.fixture(autouse=True)
def forget_plugins():
    before = {effect: dict(catalog) for effect, catalog in registry.CATALOGS.items()}
    yield
    for effect, catalog in registry.CATALOGS.items():
        catalog.clear()
        catalog.update(before[effect])
