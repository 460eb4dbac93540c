"""Wrong blob kernels, none of which may be timed."""

import re

import numpy as np
import pytest

import fx
from fx.measure.workloads import Workload

WORKLOAD = Workload("blobs", (96, 60), 6)


class Right(fx.BlobKernel):
    calls = 0

    def sums(self, x, y, strengths):
        rows, columns = np.ogrid[: self.height, : self.width]
        sums = np.zeros((self.height, self.width))
        for column, row, strength in zip(x, y, strengths, strict=True):
            sums += strength / np.maximum(np.sqrt((columns - column) ** 2 + (rows - row) ** 2), 1)
        return sums

    def fill(self, levels, x, y, strengths):
        self.calls += 1
        self.paint(levels, x, y, strengths)

    def paint(self, levels, x, y, strengths):
        levels[:] = self.sums(x, y, strengths).clip(0, 255)


def faulty(method):
    return type(method.__name__, (Right,), {"paint": method})


def stops_after_two_frames(self, levels, *charges):
    if self.calls <= 2:
        Right.paint(self, levels, *charges)


def stops_after_thirty_frames(self, levels, *charges):
    if self.calls <= 30:
        Right.paint(self, levels, *charges)


def reuses_until_moved_12_px(self, levels, x, y, strengths):
    if self.calls == 1 or np.hypot(x - self.x, y - self.y).max(initial=0) >= 12:
        self.x, self.y, self.kept = x.copy(), y.copy(), self.sums(x, y, strengths).clip(0, 255)
    levels[:] = self.kept


def reuses_on_every_third_frame(self, levels, *charges):
    if self.calls % 3:
        self.kept = self.sums(*charges).clip(0, 255)
    levels[:] = self.kept


def is_a_frame_late(self, levels, *charges):
    now = self.sums(*charges).clip(0, 255)
    levels[:], self.kept = getattr(self, "kept", now), now


def stops_clearing_the_sums(self, levels, *charges):
    self.kept = self.sums(*charges) + (self.kept if self.calls > 2 else 0)
    levels[:] = self.kept.clip(0, 255)


def writes_only_what_changed(self, levels, *charges):
    now = self.sums(*charges).clip(0, 255).astype(np.uint8)
    np.copyto(levels, now, where=now != getattr(self, "kept", ~now))
    self.kept = now


def skips_a_target_that_it_drew_before(self, levels, *charges):
    if not np.array_equal(levels, getattr(self, "kept", None)):
        Right.paint(self, levels, *charges)
        self.kept = levels.copy()


def is_wrong_on_every_25th_draw(self, levels, x, y, strengths):
    Right.paint(self, levels, x + (self.calls % 25 == 0), y, strengths)


def redraws_only_a_cleared_target(self, levels, *charges):
    if levels.min() == levels.max():
        Right.paint(self, levels, *charges)


def draws_alternate_rows(self, levels, *charges):
    levels[self.calls % 2 :: 2] = self.sums(*charges).clip(0, 255)[self.calls % 2 :: 2]


def is_one_pixel_to_the_right(self, levels, x, y, strengths):
    Right.paint(self, levels, x + 1, y, strengths)


def is_two_levels_too_bright(self, levels, *charges):
    levels[:] = (self.sums(*charges) + 2).clip(0, 255)


def uses_the_first_strength(self, levels, x, y, strengths):
    Right.paint(self, levels, x, y, np.resize(strengths[:1], len(x)))


def wraps_round(self, levels, *charges):
    levels[:] = np.maximum(self.sums(*charges), 0).astype(int) % 256


def leaves_the_last_columns(self, levels, *charges):
    whole = self.width // 8 * 8
    levels[:, :whole] = self.sums(*charges).clip(0, 255)[:, :whole]


def draws_six_charges_at_most(self, levels, x, y, strengths):
    Right.paint(self, levels, x[:6], y[:6], strengths[:6])


def drops_charges_off_screen(self, levels, x, y, strengths):
    seen = (x >= 0) & (x < self.width) & (y >= 0) & (y < self.height)
    Right.paint(self, levels, x[seen], y[seen], strengths[seen])


def drops_the_sign(self, levels, x, y, strengths):
    Right.paint(self, levels, x, y, np.abs(strengths))


def keeps_the_first_strengths(self, levels, x, y, strengths):
    Right.paint(self, levels, x, y, vars(self).setdefault("strengths", strengths.copy()))


OF_THE_PICTURE = [
    stops_after_two_frames,
    stops_after_thirty_frames,
    reuses_until_moved_12_px,
    reuses_on_every_third_frame,
    is_a_frame_late,
    stops_clearing_the_sums,
    writes_only_what_changed,
    skips_a_target_that_it_drew_before,
    redraws_only_a_cleared_target,
    draws_alternate_rows,
    is_one_pixel_to_the_right,
    is_two_levels_too_bright,
]


def test_the_right_kernel_is_timed(failure_of):
    fx.register("right")(Right)
    assert failure_of(WORKLOAD, "right", cold=True) is None


@pytest.mark.parametrize(
    "fault",
    [
        *OF_THE_PICTURE,
        is_wrong_on_every_25th_draw,
        *(uses_the_first_strength, wraps_round, leaves_the_last_columns, draws_six_charges_at_most),
    ],
)
def test_a_wrong_kernel_fails(failure_of, fault):
    fx.register("wrong")(faulty(fault))
    assert re.match(r"first wrong pixel at x=\d+, y=\d+", failure_of(WORKLOAD, "wrong"))


@pytest.mark.parametrize("fault", OF_THE_PICTURE)
def test_one_that_is_wrong_only_while_timed_fails(failure_of, fault):
    def paint(self, *arguments):
        (fault if (self.width, self.height) == WORKLOAD.size else Right.paint)(self, *arguments)

    fx.register("wrong")(faulty(paint))
    assert re.fullmatch(r"first wrong pixel .*, on frame \d+", failure_of(WORKLOAD, "wrong"))


@pytest.mark.parametrize(
    ("fault", "feature", "others"),
    [
        (drops_charges_off_screen, "off-screen", ["negative", "truecolor"]),
        (drops_the_sign, "negative", ["off-screen", "changing-strengths"]),
        (keeps_the_first_strengths, "changing-strengths", ["off-screen", "negative"]),
    ],
)
def test_a_kernel_is_held_to_the_features_that_it_claims(failure_of, fault, feature, others):
    fx.register("boastful", features=[feature, *others])(faulty(fault))
    fx.register("modest", features=others)(faulty(fault))
    assert failure_of(WORKLOAD, "boastful").startswith(f"lacks {feature}: ")
    assert failure_of(WORKLOAD, "modest") is None
