"""The race to put a pixel, and the classic whole frame."""

import pytest

from fx.measure import pixels
from fx.particles.system import Particles


@pytest.fixture(autouse=True)
def briefly(monkeypatch):
    monkeypatch.setattr(pixels, "ROUNDS", 2)
    monkeypatch.setattr(pixels, "FRAMES", 3)
    monkeypatch.setattr(pixels, "COUNT", 500)


def test_every_case_is_measured_and_right():
    found = list(pixels.measure())
    assert [each.case for each in found] == [
        (metric, workload, impl)
        for metric, (workloads, impls) in pixels.CASES.items()
        for workload in workloads
        for impl in impls
    ]
    assert all(each.failure is None and 0 < each.q1 <= each.value <= each.q3 for each in found)


def test_a_way_that_leaves_out_a_pixel_fails(monkeypatch):
    def lazy(surface, xs, ys, colors):
        pixels.with_set_at(surface, xs[1:], ys[1:], colors[1:])

    monkeypatch.setitem(pixels.METHODS, "set_at", pixels.Way("", lazy, None))
    failed = [each for each in pixels.measure() if each.failure]
    assert [(each.impl, each.value) for each in failed] == [("set_at", None)] * 2


def test_a_classic_frame_that_is_wrong_fails(monkeypatch):
    draw = Particles.draw

    def shifted(self, target):
        draw(self, target, offset=(self.impl == pixels.CLASSIC, 0))

    monkeypatch.setattr(Particles, "draw", shifted)
    classic = [each for each in pixels.measure() if each.metric == "classic"]
    assert ["wrong pixel" in each.failure for each in classic] == [True] * 8
