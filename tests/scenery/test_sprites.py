"""The scenes of sprites."""

import copy
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import fx
from fx.scenery.sprites import SCENES

SIZE = (64, 48)


def picture(particles):
    frame = np.zeros((*SIZE[::-1], 3), np.uint8)
    particles.draw(frame)
    return frame


@pytest.mark.parametrize("clone", [copy.copy, lambda effect: pickle.loads(pickle.dumps(effect))])
@pytest.mark.parametrize("scene", SCENES)
def test_scenes_copy_and_ignore_the_frame_rate(scene, clone):
    original = fx.create(scene, size=SIZE, count=60)
    original.step(0.6)
    twin = clone(original)
    original.step(0.5)
    for _ in range(15):
        twin.step(1 / 30)
    assert picture(original).any()
    np.testing.assert_array_equal(picture(twin), picture(original))


def test_two_threads_step_the_fireworks_as_one_does():
    shared, alone = (fx.create("fireworks", size=SIZE, count=60) for _ in range(2))
    steps = [0.1] * 400
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(2) as threads:
            list(threads.map(shared.step, steps))
    finally:
        sys.setswitchinterval(interval)
    for dt in steps:
        alone.step(dt)
    np.testing.assert_array_equal(shared.positions, alone.positions)


def test_warming_up_launches_fireworks():
    warmed, stepped = (fx.create("fireworks", size=SIZE, count=60) for _ in range(2))
    warmed.warm_up(0.9)
    stepped.step(0.9)
    assert len(warmed) == len(stepped) > 0
