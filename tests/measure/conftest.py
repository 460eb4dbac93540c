import pytest

from fx.measure import runner


@pytest.fixture(autouse=True)
def quick_machine(monkeypatch):
    """Asking the CPU for its name takes a second."""
    monkeypatch.setattr(runner, "describe_machine", lambda: {"machine": "test"})


@pytest.fixture
def failure_of():
    """Races an implementation, and gives the reason why it was not timed, or None."""

    def failure_of(workload, impl, **options):
        run = runner.Race([workload], [impl], **options).run()
        (frame,) = [found for found in run.measurements if found.metric == "frame"]
        assert (frame.value is None) == bool(frame.failure)
        return frame.failure

    return failure_of
