import gc
import time

import pytest

from fx.measure import stopwatch


def test_a_wait_of_the_codes_own_is_timed_and_is_not_a_busy_machine():
    stopwatch.take_totals()
    assert stopwatch.seconds(lambda: time.sleep(0.02)) >= 0.02
    elapsed, computed = stopwatch.take_totals()
    assert elapsed == computed >= 0.02
    assert stopwatch.take_totals() == (0, 0)


def test_another_programs_turn_is_left_out_and_counts_as_waiting(monkeypatch):
    readings = {"perf_counter": [0, 4], "thread_time": [0, 1], "_switches": [(0, 0), (0, 1)]}
    for name, values in readings.items():
        monkeypatch.setattr(stopwatch, name, iter(values).__next__)
    stopwatch.take_totals()
    assert stopwatch.seconds(list) == 1
    assert stopwatch.Totals(*stopwatch.take_totals()).waiting == 0.75
    assert stopwatch.Totals(0.01, 0).waiting is None


def test_collection_is_off_only_while_timing():
    with pytest.raises(ZeroDivisionError):
        stopwatch.seconds(lambda: 1 / gc.isenabled())
    assert gc.isenabled()
