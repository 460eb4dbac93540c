"""Baking: from a look, or from a palette, to frames."""

from itertools import groupby
from operator import itemgetter

import numpy as np

from fx.core import blending
from fx.core.blending import Bytes
from fx.particles.looks import images
from fx.particles.looks.frames import LEFT, START, TOP, Frames
from fx.particles.looks.look import Look
from fx.particles.looks.stamping import Sheet

BGRA = [2, 1, 0, 3]


def bake(look: Look) -> Frames:
    plan, stencil = look._plan, look.blend == "replace"
    tints, boxes = plan.tints, plan.boxes
    tints[:, :3] *= tints[:, 3:]
    if look.blend != "alpha":
        tints[:, 3] = stencil  # Light hides nothing, and a stencil hides all that it is on.
    sheet = Sheet(boxes.prod(axis=2), stencil)
    steps = zip(plan.image_numbers.tolist(), plan.sizes.tolist(), range(plan.steps), strict=True)
    angles = plan.angles
    for number, of_image in groupby(steps, itemgetter(0)):
        render = images.renderer(look.image[number], stencil)
        for (width, height), of_size in groupby(of_image, itemgetter(1)):
            sheet.show(render(width, height) if width else np.empty((0, 0, 4), np.uint8))
            for *_, step in of_size:
                sheet.stamp(tints[step].tolist(), angles[step], boxes[step])
    blend = "add" if look.blend == "add" else "alpha"
    return Frames(*sheet.finish(), plan.steps, plan.turns, plan.recipe.align, blend)


def bake_squares(palette: Bytes, side: int, blend: str, layer: bool) -> Frames:
    """Particles without a look: a step for each colour, from the palette's last to its first."""
    colors = palette[::-1, BGRA]
    if blend == "replace" and not layer:
        colors[:, 3] = 255
    colors = blending.premultiplied(colors)
    if blend == "add":
        colors[:, 3] = 0
    boxes = np.full((len(colors), 5), side, np.int32)
    boxes[:, START], boxes[:, [LEFT, TOP]] = np.arange(len(colors)) * side**2, -(side // 2)
    if blend == "replace" and colors[:, 3].min() == 255:
        blend = "alpha"  # The same for opaque colours, and it keeps an opaque layer opaque.
    return Frames(colors.repeat(side**2, axis=0), boxes, len(colors), 1, False, blend)
