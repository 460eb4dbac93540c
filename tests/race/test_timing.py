from fx.race.timing import Trial
from fx.race.workloads import SUITE, Workload


def test_a_burst_is_never_timed_dead():
    trial = Trial(Workload("explosion", (320, 200), 500), "auto")
    for _ in range(20):
        trial.sample()
        assert len(trial.effect) == 500


def test_the_fountain_is_timed_in_a_steady_state():
    trial = Trial(Workload("fountain", (320, 200), 10_000), "auto")
    for phase in ["frame", "step", "draw"] * 4:
        assert 8_500 < len(trial.effect) < 9_100
        trial.sample(phase)


def test_a_workload_can_be_read_back_from_its_name():
    assert [Workload.parse(workload.name) for workload in SUITE] == SUITE
