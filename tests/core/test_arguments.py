"""Arguments as people write them, and bad ones."""

import numpy as np
import pygame
import pytest

import fx
from fx.core import arguments

NAN, INF = float("nan"), float("inf")


def blobs(**options):
    return fx.Blobs(**{"size": (8, 8), "positions": [(1, 1)]} | options)


def particles(**options):
    return fx.Particles(**{"size": (8, 8)} | options)


def emit(**options):
    return particles().emit(**{"n": 1} | options)


def emitter(**options):
    return particles().emitter(**{"rate": 1} | options)


def add(**options):
    return particles().add(**{"positions": [(1, 1)], "velocities": [(0, 0)]} | options)


def field(**options):
    return particles().field(**{"position": (1, 1)} | options)


def tiles(**options):
    return fx.Tiles(**{"solid": [[True]], "tile_size": 8} | options)


def two_particles():
    system = particles()
    system.emit(2)
    return system


def assign(**options):
    setattr(two_particles(), *options.popitem())


def kill(mask):
    two_particles().kill(mask)


def warm_up(seconds):
    particles().warm_up(seconds)


def create(**options):
    return fx.create(**{"scene": "rain"} | options)


def draw(**options):
    return particles().draw(np.zeros((8, 8), np.uint8), **options)


BAD = {
    blobs: {
        "size": [(0, 5), (8193, 1), (1.5, 2), (1, 2, 3), 7, "ab", (NAN, 1), (10**400, 1)],
        "positions": [
            [(NAN, 0)],
            [1, 2],
            [(1, 2), (3,)],
            [("a", "b")],
            np.zeros((65_537, 2)),
            None,
        ],
        "strengths": [INF, [1, 2], "strong", 1j],
        "colors": [[], ["nocolour"], [(256, 0, 0)], [(1, 2)], "red"],
        "palette": ["nope", [], [(0, 0, 0)] * 257, [(NAN, 0, 0)], 3],
        "impl": ["fortran", None, "cython-fixed-static"],
        "threads": [0, 1.5, "2"],
    },
    particles: {
        "gravity": [9.8, (0, NAN), (0, 1e30)],
        "drag": [-1, INF],
        "floor": [NAN, 1e30],
        "restitution": [-0.1, 1.1],
        "rest_speed": [-1],
        "blend": ["multiply"],
        "particle_size": [0, 65, 1.5],
        "capacity": [-1, 50_000_001],
        "tick_rate": [0, 1e9],
        "seed": [-1, "x"],
        "at_rest": ["bounce", None],
        "walls": ["no", None],
        "impl": ["cython-fixed"],
    },
    emit: {
        "n": [-1, 50_000_001, 0.5, NAN],
        "position": [(NAN, 0), 3, (2e9, 0)],
        "look": ["glow"],
        "speed": [-1, (5, 1), (1, 2, 3), "fast"],
        "angle": [INF, (-1e308, 1e308)],
        "life": [-1, NAN, (1, INF)],
        "area": [(1, 2)],
    },
    emitter: {"rate": [-1, INF], "duration": [-1, NAN, "1"], "look": [3]},
    field: {"position": [(NAN, 0)], "pull": [1e30], "swirl": [INF], "radius": [-1]},
    tiles: {
        "solid": [[True], [[0.5]], [["#"]], np.zeros((0, 3), bool), np.zeros((1, 200_000), bool)],
        "tile_size": [0, 1.5, (8, 8)],
    },
    assign: {
        "positions": [[(1, 1)] * 3, (NAN, 0), (2e9, 0)],
        "velocities": [[(1, 1)] * 3, (1e30, 0), 5],
        "size": [(0, 1)],
        "blend": ["multiply"],
        "gravity": [(0, NAN)],
    },
    kill: {"mask": [[True], [0, 1], True]},
    warm_up: {"seconds": [-1, 1e9]},
    add: {
        "positions": [[(0, INF)], [(1e30, 0)], (1, 2)],
        "velocities": [[(0, 0)] * 2, [(NAN, 0)]],
        "life": [-1, [1, 2], NAN],
    },
    create: {"scene": ["snow"], "count": [-1, 10**9]},
    draw: {"offset": [(NAN, 0), 1]},
}


@pytest.mark.parametrize(
    ("call", "name", "value"),
    [(call, name, value) for call in BAD for name, values in BAD[call].items() for value in values],
)
def test_an_error_names_the_argument(call, name, value):
    with pytest.raises((ValueError, TypeError), match=rf"\b{name}\b"):
        call(**{name: value})


@pytest.mark.parametrize("scene", ["blobs", "fountain"])
@pytest.mark.parametrize("dt", [-1e-9, NAN, INF, "1", None])
def test_a_bad_dt_changes_nothing(scene, dt):
    effect, twin = fx.create(scene), fx.create(scene)
    with pytest.raises((ValueError, TypeError), match="dt"):
        effect.step(dt)
    effect.step()
    twin.step()
    assert np.array_equal(effect.positions, twin.positions)


@pytest.mark.parametrize("name", ["positions", "strengths"])
def test_nan_written_in_place_leaves_the_target_alone(blob_impl, name):
    effect, frame = blobs(impl=blob_impl), np.zeros((8, 8), np.uint8)
    before = getattr(effect, name)[0].copy()
    getattr(effect, name)[0] = NAN
    with pytest.raises(ValueError, match=name):
        effect.draw(frame)
    assert not frame.any()
    getattr(effect, name)[0] = before
    effect.draw(frame)
    assert frame.any()


def test_an_unknown_name_lists_the_valid_ones():
    with pytest.raises(ValueError, match=r"choose from auto, python-loops, .*cython-multilevel"):
        blobs(impl="cython")


@pytest.mark.parametrize(
    "pair", [tuple, list, pygame.Vector2, np.int8, np.uint64, np.float16, np.longdouble]
)
def test_pairs_of_any_kind(pair):
    effect = fx.Blobs(pair((9, 7)), [pair((1, 2)), pair((3, 4))], pair((50, 60)))
    assert (effect.size, effect.positions.tolist()) == ((9, 7), [[1, 2], [3, 4]])
    system = fx.Particles(pair((9, 7)), gravity=pair((0, 0)))
    system.emit(np.int16(1), pair((1, 2)), speed=pair((60, 60)), angle=np.float32(0))
    system.add([pair((3, 4))], [pair((0, 60))], np.uint8(2))
    system.step(np.float32(1 / 32))
    assert system.positions.tolist() == [[2.875, 2], [3, 5.875]]


@pytest.mark.parametrize("teal", ["teal", "#008080", (0, 128, 128), pygame.Color("teal")])
def test_colours_of_any_kind(teal):
    assert blobs(colors=[teal]).colors.tolist() == [[0, 128, 128]]
    assert blobs(palette=["black", teal]).palette[[0, 127, 255]].tolist() == [
        [0, 0, 0, 255],
        [0, 64, 64, 255],
        [0, 128, 128, 255],
    ]


@pytest.mark.parametrize("value", [0, -1, 1 / 65, 64.5, NAN, INF, "2", None, (1, 1)])
def test_a_bad_zoom_is_named(value):
    with pytest.raises((ValueError, TypeError), match="zoom must be"):
        arguments.zoom(value)


@pytest.mark.parametrize("value", [1 / 64, 1, np.float32(1.5), np.array(2), 64])
def test_a_zoom_becomes_a_float(value):
    assert (type(arguments.zoom(value)), arguments.zoom(value)) == (float, value)
