"""Surfaces that share a palette or their pixels with what the user has drawn."""

import numpy as np
import pygame
import pytest

import fx

SIZE = 12, 8
GRAYS_DOWN = [(255 - i,) * 3 for i in range(256)]


def colors(surface):
    return pygame.surfarray.array3d(surface).swapaxes(0, 1)


def paper(size=SIZE):
    """All white, in a palette that runs the other way from "gray"."""
    surface = pygame.Surface(size, 0, 8)
    surface.set_palette(GRAYS_DOWN)
    return surface


def one_particle(color, **options):
    particles = fx.Particles(SIZE, palette=[color], **options)
    particles.add([(3, 2)], (0, 0))
    return particles


def test_no_particles_leave_an_8_bit_background_alone():
    surface = pygame.Surface(SIZE, 0, 8)
    surface.fill("white")
    fx.Particles(SIZE).draw(surface)
    assert (colors(surface) == 255).all()


@pytest.mark.parametrize("impl", ["python-fixed-dynamic", "numpy-fixed-dynamic", "auto"])
@pytest.mark.parametrize(("blend", "gray"), [("replace", 100), ("add", 130)])
def test_particles_take_the_nearest_of_a_used_palette(impl, blend, gray):
    surface = paper()
    surface.fill((30, 30, 30))
    one_particle((90, 100, 110), blend=blend, impl=impl).draw(surface)
    expected = np.full((8, 12, 3), 30)
    expected[2, 3] = gray
    assert np.array_equal(colors(surface), expected)
    assert not surface.get_locked()


@pytest.mark.parametrize("make", [paper, lambda size: pygame.Surface(size, 0, 8)])
@pytest.mark.parametrize("clip", [(0, 0, *SIZE), (2, 1, 7, 4), (5, 5, 0, 0)])
def test_an_8_bit_parent_shows_what_its_subsurface_does(make, clip):
    parent = make((20, 15))
    expected, part = colors(parent), parent.subsurface((4, 3), SIZE)
    part.set_clip(clip)
    blobs = fx.Blobs(SIZE, [(3, 2)], 300, palette="gray")
    alone = np.empty((8, 12, 3), np.uint8)
    blobs.draw(alone)
    blobs.draw(part)
    inside = np.s_[clip[1] : clip[1] + clip[3], clip[0] : clip[0] + clip[2]]
    expected[3:, 4:][inside] = alone[inside]
    assert np.array_equal(colors(parent), expected)
    assert np.array_equal(colors(part), expected[3:11, 4:16])


def test_blobs_that_cover_a_surface_give_it_their_palette():
    surface, blobs = paper(), fx.Blobs(SIZE, [(3, 2)], 300, palette="fire")
    blobs.draw(surface)
    assert np.array_equal([tuple(color) for color in surface.get_palette()], blobs.palette[:, :3])


def test_a_subsurface_of_a_run_length_encoded_surface():
    parent, screen = pygame.Surface((400, 300), 0, 32), pygame.Surface((400, 300), 0, 32)
    part = parent.subsurface((4, 3), SIZE)
    parent.set_colorkey("black", pygame.RLEACCEL)
    screen.blit(parent)  # This encodes it, and frees its pixels.
    assert parent.get_flags() & pygame.RLEACCEL
    squatters = [np.zeros(400 * 300, np.uint32) for _ in range(8)]
    one_particle("red").draw(part)
    screen.blit(parent)
    assert np.argwhere(colors(screen)).tolist() == [[5, 7, 0]]
    assert not np.any(squatters)
    assert not parent.get_locked()


def ignoring_alpha(alpha):
    """As SDL makes the display on macOS. pygame's blits leave its alpha bytes at 0."""
    surface = pygame.Surface(SIZE, pygame.SRCALPHA)
    surface.fill((10, 20, 30, alpha))
    surface.set_alpha(None)
    return surface


def one_sprite(blend):
    particles = fx.Particles(SIZE)
    particles.add([(3, 2)], (0, 0), look=fx.Look("disc", [(200, 90, 40, 100)], 6, blend))
    return particles


MISTY = [(0, 0, 90, 0), (250, 90, 40, 200)]
TRANSLUCENT = {
    "blobs": lambda: fx.Blobs(SIZE, [(3, 2)], 300, palette=MISTY),
    "truecolor blobs": lambda: fx.Blobs(SIZE, [(3, 2)], 300, ["orange"], MISTY),
    "goo": lambda: fx.Goo(SIZE, [(3, 2)], 6, palette=MISTY),
    "goo with colours": lambda: fx.Goo(SIZE, [(3, 2)], 6, colors=["orange"], palette=MISTY),
    "points": lambda: one_particle((200, 90, 40, 100)),
    "numpy points": lambda: one_particle((200, 90, 40, 100), impl="numpy-fixed-dynamic"),
    "added points": lambda: one_particle((200, 90, 40, 100), blend="add"),
    "replacing points": lambda: one_particle((200, 90, 40, 100), blend="replace"),
    "sprites": lambda: one_sprite("alpha"),
    "added sprites": lambda: one_sprite("add"),
}


@pytest.mark.parametrize("name", TRANSLUCENT)
@pytest.mark.parametrize("through_subsurface", [False, True])
def test_an_alpha_mask_without_srcalpha_is_opaque(name, through_subsurface):
    opaque, cleared, filled = pygame.Surface(SIZE, 0, 32), ignoring_alpha(0), ignoring_alpha(255)
    opaque.fill((10, 20, 30))
    for surface in opaque, cleared, filled:
        TRANSLUCENT[name]().draw(surface.subsurface(0, 0, *SIZE) if through_subsurface else surface)
    assert opaque.get_at((3, 2)) != (10, 20, 30)
    assert np.array_equal(colors(cleared), colors(opaque))
    # A saved screenshot has these alpha bytes.
    assert pygame.image.tobytes(filled, "RGBA") == pygame.image.tobytes(opaque, "RGBA")


@pytest.fixture
def display():
    yield pygame.display.set_mode
    pygame.display.quit()


def test_the_display_after_set_mode_is_called_again(display):
    screen, particles = display(SIZE), one_particle("red")
    particles.draw(screen)
    display((40, 30))
    with pytest.raises(ValueError, match=r"must have size \(12, 8\), not \(40, 30\)"):
        particles.draw(screen)
    display(SIZE).fill("black")
    particles.draw(screen)
    assert np.argwhere(colors(screen)).tolist() == [[2, 3, 0]]


def test_a_subsurface_of_a_display_that_was_replaced(display):
    part, particles = display((400, 300)).subsurface((300, 200), SIZE), one_particle("red")
    screen = display((500, 400))
    particles.draw(part)
    assert np.argwhere(colors(screen)).tolist() == [[202, 303, 0]]
    display((305, 400))
    with pytest.raises(ValueError, match="target is a subsurface of a display that has since"):
        particles.draw(part)
