"""Wrong particle kernels, none of which may be timed."""

import re
from contextlib import contextmanager

import numpy as np
import pytest

import fx
from fx.measure.workloads import Workload

WORKLOAD = Workload("fountain", (160, 100), 3_000)
Right = fx.ParticleKernel


class Altered:
    def __init__(self, original, changes):
        vars(self).update(changes, original=original)

    def __getattr__(self, name):
        return getattr(self.original, name)


@contextmanager
def swapped(kernel, name, **changes):
    """Gives the kernel other rules for the length of a call."""
    kept = getattr(kernel, name)
    setattr(kernel, name, Altered(kept, changes))
    yield
    setattr(kernel, name, kept)


def without(**rules):
    def tick(self, forces):
        with swapped(self, "physics", **rules):
            return Right.tick(self, forces)

    return {"tick": tick}


def styled(**style):
    def draw(self, *arguments):
        with swapped(self, "style", **style):
            Right.draw(self, *arguments)

    return {"draw": draw}


def calls(kernel):
    kernel.calls = getattr(kernel, "calls", 0) + 1
    return kernel.calls


def stops_drawing(self, *arguments):
    if calls(self) <= 2:
        Right.draw(self, *arguments)


def skips_every_fourth_draw(self, *arguments):
    if calls(self) % 4:
        Right.draw(self, *arguments)


def hiding(every):
    def draw(self, *arguments):
        kept = self.pool.life[:, ::every].copy()
        self.pool.life[:, ::every] = 0
        Right.draw(self, *arguments)
        self.pool.life[:, ::every] = kept

    return draw


def never_draws_one(self, *arguments):
    slot = slice(self.pool.used * 3 // 4, None, self.pool.used or 1)
    kept = self.pool.life[:, slot].copy()
    self.pool.life[:, slot] = 0
    Right.draw(self, *arguments)
    self.pool.life[:, slot] = kept


def draws_only_on_a_blank_target(self, canvas, left, top):
    if np.ptp(np.asarray(canvas)) == 0:
        Right.draw(self, canvas, left, top)


def is_wrong_on_every_25th_draw(self, canvas, left, top):
    Right.draw(self, canvas, left + (calls(self) % 25 == 0), top)


def loses_one_of_a_crowd(self, forces):
    deaths = Right.tick(self, forces)
    if self.pool.used > 1_000 and self.pool.life[1, 500]:
        self.pool.life[:, 500], deaths = 0, deaths + 1
    return deaths


def is_one_pixel_to_the_right(self, canvas, left, top):
    Right.draw(self, canvas, left - 1, top)


def is_one_colour_off(self, *arguments):
    heat = self.pool.life[0, : self.pool.used]
    kept = heat.copy()
    heat[heat > 1 << 24] -= 1 << 24
    Right.draw(self, *arguments)
    heat[:] = kept


def skips_every_tenth_tick(self, forces):
    return Right.tick(self, forces) if calls(self) % 10 else 0


def never_moves_two_percent(self, forces):
    kept = self.pool.motion[:2, ::50].copy()
    deaths = Right.tick(self, forces)
    self.pool.motion[:2, ::50] = kept
    return deaths


def drifts(self, forces):
    self.pool.motion[0, : self.pool.used] += 0.02
    return Right.tick(self, forces)


def hides_its_deaths(self, forces):
    Right.tick(self, forces)
    return 0


def loses_the_order(self):
    kept = Right.compact(self)
    for rows in self.pool.motion, self.pool.life:
        rows[:, :kept] = rows[:, :kept][:, ::-1].copy()
    return kept


def loses_the_last(self):
    return Right.compact(self) * 19 // 20


def ignores_the_camera(self, canvas, left, top):
    Right.draw(self, canvas, 0, 0)


def clears_the_frame(self, canvas, left, top):
    pixels = np.asarray(canvas)
    pixels[...] = 0xFF000000 if pixels.itemsize == 4 else 0
    Right.draw(self, canvas, left, top)


SHOWN_BY_THE_SCENE = {
    "stops drawing": {"draw": stops_drawing},
    "skips draws": {"draw": skips_every_fourth_draw},
    "skips 2%": {"draw": hiding(50)},
    "skips 0.5%": {"draw": hiding(200)},
    "skips one": {"draw": never_draws_one},
    "needs a blank": {"draw": draws_only_on_a_blank_target},
    "to the right": {"draw": is_one_pixel_to_the_right},
    "one colour off": {"draw": is_one_colour_off},
    "skips ticks": {"tick": skips_every_tenth_tick},
    "freezes 2%": {"tick": never_moves_two_percent},
    "drifts": {"tick": drifts},
    "hides deaths": {"tick": hides_its_deaths},
    "loses order": {"compact": loses_the_order},
    "loses some": {"compact": loses_the_last},
    "bounces less": without(restitution=0.4),
}
OTHERS = {
    "no camera": {"draw": ignores_the_camera},
    "clears": {"draw": clears_the_frame},
    "every 25th": {"draw": is_wrong_on_every_25th_draw},
    "loses one": {"tick": loses_one_of_a_crowd},
}
LACKING = {
    "walls": without(left=-30_000, right=30_000, top=-30_000),
    "floor": without(bottom=30_000),
    "drag": without(drag=0),
    "gravity": {"tick": lambda self, forces: Right.tick(self, (0, *forces[1:]))},
    "add": styled(blend_on=lambda canvas: "replace"),
    "size": styled(size=1),
}
OF_THE_JUDGE = r"first wrong pixel|expected [\d,]+ live|particles are wrong"


def enter(methods, name="wrong", **facts):
    fx.register(name, **facts)(type("Wrong", (Right,), methods))


@pytest.mark.parametrize("fixed", [False, True])
@pytest.mark.parametrize("pool", ["static", "dynamic"])
def test_the_right_kernel_is_timed(failure_of, fixed, pool):
    enter({}, "right", fixed=fixed, pool=pool)
    assert failure_of(WORKLOAD, "right", cold=fixed and pool == "static") is None


@pytest.mark.parametrize("fault", SHOWN_BY_THE_SCENE | OTHERS)
def test_a_wrong_kernel_fails(failure_of, fault):
    enter((SHOWN_BY_THE_SCENE | OTHERS)[fault])
    assert re.search(OF_THE_JUDGE, failure_of(WORKLOAD, "wrong"))


@pytest.mark.parametrize("fault", SHOWN_BY_THE_SCENE)
def test_one_that_is_wrong_only_while_timed_fails(failure_of, fault):
    ((name, wrong),) = SHOWN_BY_THE_SCENE[fault].items()

    def method(self, *arguments):
        return (wrong if self.pool.used > 1_500 else getattr(Right, name))(self, *arguments)

    enter({name: method})
    assert re.search(rf"({OF_THE_JUDGE}).*, on frame \d+$", failure_of(WORKLOAD, "wrong"))


@pytest.mark.parametrize("feature", LACKING)
def test_a_failure_names_the_feature(failure_of, feature):
    enter(LACKING[feature])
    failure = failure_of(Workload("explosion", (160, 100), 500), "wrong")
    assert re.match(rf"lacks {feature}: .*({OF_THE_JUDGE})", failure)


@pytest.mark.parametrize(
    ("feature", "changes"),
    [
        ("hits", lambda events: {"add_hits": lambda *hits: None}),
        ("hits", lambda events: {"add_hits": lambda n, way, *at: events.add_hits(n, ~way, *at)}),
        ("deaths", lambda events: {"add_deaths": lambda xs, ys: events.add_deaths(xs + 1, ys)}),
    ],
    ids=["no hits", "reversed normals", "deaths a pixel off"],
)
def test_events_that_are_claimed_must_be_right(failure_of, feature, changes):
    def tick(self, forces):
        with swapped(self, "events", **changes(self.events)):
            return Right.tick(self, forces)

    claims = ["gravity", "floor", "walls", feature]
    enter({}, "right", features=claims)
    enter({"tick": tick}, features=claims)
    assert failure_of(WORKLOAD, "right") is None
    assert re.search(rf"of \d+ {feature}, \d+ are missing", failure_of(WORKLOAD, "wrong"))


def test_a_feature_that_is_not_claimed_is_not_tested_but_refused(failure_of):
    enter(LACKING["drag"], features=["gravity", "floor", "walls"])
    assert failure_of(WORKLOAD, "wrong") is None
    with pytest.raises(ValueError, match="cannot do drag"):
        fx.Particles((9, 9), drag=1, impl="wrong")


def test_fixed_point_must_match_to_the_last_bit(failure_of):
    enter({"tick": lambda self, f: Right.tick(self, (f[0], f[1] + 1, *f[2:]))}, fixed=True)
    assert "bit for bit" in failure_of(WORKLOAD, "wrong")
