import pytest

from fx.build import extensions
from fx.build.settings import DIRECTIVES, changes_to


def test_directives_are_changed_from_what_the_build_uses():
    for change in changes_to(""):
        if change.directive:
            assert change.value != extensions.DIRECTIVES[change.directive]
    assert len(changes_to("")) == len(DIRECTIVES) + 2


@pytest.mark.parametrize(
    ("text", "name", "changed"),
    [
        ("# cython: cdivision=True, boundscheck = True\n", "bounds checks off", "check = False"),
        ("# cython: boundscheck=False\n", "bounds checks on", "boundscheck=True"),
        ("@cython.boundscheck(False)\ndef f(): pass", "bounds checks on", "boundscheck(True)"),
        ("    with nogil, cython.boundscheck(True):", "bounds checks off", "boundscheck(False)"),
        ("# Try boundscheck=True.", "bounds checks on", "# Try boundscheck=True."),
    ],
)
def test_what_a_file_states_is_turned_round(text, name, changed):
    change = changes_to(text)[0]
    assert change.name == name
    assert changed in change.applied_to(text)
