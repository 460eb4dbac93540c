import pygame
import pytest

import fx
from fx.measure import capacity, explosion, memory, stopwatch
from fx.measure.referee import Referee
from fx.measure.timing import Trial
from fx.measure.workloads import SUITE, Workload


def test_a_burst_is_never_timed_dead():
    trial = Trial(Workload("explosion", (320, 200), 500), "auto")
    for _ in range(20):
        trial.sample()
        assert len(trial.effect) == 500


def test_the_fountain_is_timed_in_a_steady_state():
    workload = Workload("fountain", (320, 200), 10_000)
    trial = Trial(workload, "auto", referee=Referee(workload))
    for phase in ["frame", "step", "draw"] * 2:
        assert 8_500 < len(trial.effect) < 9_100
        trial.sample(phase)


def test_entrants_make_their_own_sprite_frames(monkeypatch):
    monkeypatch.setattr(stopwatch, "WARM_UP_SECONDS", 1e9)
    workload = Workload("leaves", (160, 100), 200)
    first = Trial(workload, "auto")
    held = first.effect.nbytes
    memory.measure(workload, "cython-sprites-runs", Trial(workload, "cython-sprites-runs").effect)
    assert first.effect.nbytes == held
    last = Trial(workload, "auto")
    memory.measure(workload, "cython-sprites-runs", first.effect)
    assert last.effect.nbytes == held


def test_sprites_are_timed_once_their_frames_are_made(monkeypatch):
    monkeypatch.setattr(stopwatch, "WARM_UP_SECONDS", 1e9)
    trial = Trial(Workload.of("fireworks"), "auto")
    held = trial.effect.nbytes
    trial.sample()
    assert trial.effect.nbytes < 1.2 * held


def test_the_floor_of_particles_stores_a_pixel_for_each():
    workload = Workload("fountain", (64, 40), 100)
    floor, particles = (Trial(workload, impl).effect for impl in ("floor", "auto"))
    stored, drawn = workload.blank_frame(), workload.blank_frame()
    floor.draw(stored)
    particles.draw(drawn)
    assert ((stored != 0xFF000000) >= (drawn != 0xFF000000)).all()
    assert 50 < (stored != 0xFF000000).sum() <= len(particles)


def test_a_workload_can_be_read_back_from_its_name():
    assert [Workload.parse(workload.name) for workload in SUITE] == SUITE


@pytest.mark.parametrize(
    ("metric", "milliseconds"), [("game", {16, 17}), ("cold", {15, 16, 17, 19})]
)
def test_a_games_frames_are_uneven_and_on_a_surface(monkeypatch, metric, milliseconds):
    trial = Trial(Workload("fountain", (64, 40), 100), "auto", metric=metric)
    steps, targets = [], []
    monkeypatch.setattr(fx.Particles, "step", lambda self, dt: steps.append(dt))
    monkeypatch.setattr(fx.Particles, "draw", lambda self, target: targets.append(target))
    trial.sample()
    assert {round(1000 * dt) for dt in steps} == milliseconds
    assert sum(steps[:30]) == pytest.approx(0.5)
    assert {(type(target), target.get_bitsize()) for target in targets} == {(pygame.Surface, 32)}


def test_an_explosion_is_followed_from_burst_to_death():
    impl = "cython-fixed-dynamic"
    found = {each.case[:2]: each.value for each in explosion.measure(impl)}
    assert all(found["lifetime", str(moment)] > 0 for moment in explosion.MOMENTS)
    assert found["pool", "peak"] >= found["explosion", "0.0"] >= 10_000 * 24
    assert found["pool", "drained"] == found["explosion", "5.5"] < 10_000


def test_every_contender_can_run_its_scene():
    for workload, names in capacity.CONTENDERS.items():
        assert set(names) <= set(workload.entrants())


@pytest.mark.parametrize("start", [1, 1_000, 60_000])
@pytest.mark.parametrize(
    ("seconds", "holds"),
    [
        (lambda count: count * 1e-6, 16_666),
        (lambda count: 0.005 + count * 1e-3, 11),
        (lambda count: 1e-3 + count**0.5 * 1e-4, 24_544),
        (lambda count: 1e-4 if count < 700 else 1, 699),
        (lambda count: 0.2, 0),
        (lambda count: 1e-4, 65_536),
    ],
)
def test_the_search_for_a_capacity(seconds, holds, start):
    timed, count = {}, start
    while count and len(timed) < capacity.MOST_PROBES:
        timed[count] = seconds(count)
        count = capacity.next_count(timed, 65_536)
    best = max((count for count in timed if timed[count] <= 1 / 60), default=0)
    assert 0.85 * holds <= best <= holds
