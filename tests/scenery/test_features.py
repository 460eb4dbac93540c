"""A feature that nothing declares silently keeps a scene or a check out of every race."""

import pytest

import fx
from fx.registry import KINDS
from fx.scenery import SCENES


def features_of_own(effect):
    records = fx.implementations(effect)
    return [record.features for record in records if record.backend == "cython"]


@pytest.mark.parametrize("name", SCENES)
def test_every_scene_has_an_entrant(name):
    scene = SCENES[name]
    assert any(scene.features <= features for features in features_of_own(scene.effect))


@pytest.mark.parametrize("effect", KINDS)
def test_one_implementation_takes_every_check(effect):
    checked = {feature for check in KINDS[effect].battery for feature in check.features}
    assert any(checked <= features for features in features_of_own(effect))
