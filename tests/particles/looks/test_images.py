"""A Surface given as an image appears as pygame would blit it."""

import numpy as np
import pygame
import pytest

import fx

PIXELS = np.random.default_rng(0).integers(0, 256, (5, 8, 4), np.uint8)
PIXELS[0, :3] = [(255, 0, 255, 255), (255, 0, 255, 128), (200, 100, 50, 0)]
FORMATS = {
    "alpha": (pygame.SRCALPHA, 32),
    "alpha, in another order": (pygame.SRCALPHA, 32, (255, 255 << 8, 255 << 16, 255 << 24)),
    "32-bit": (0, 32),
    "24-bit": (0, 24),
    "16-bit": (0, 16),
    "8-bit": (0, 8),
}


def difference_from_a_blit(image):
    expected, actual = (pygame.Surface((12, 9), 0, 32) for _ in range(2))
    expected.fill((90, 20, 160))
    actual.fill((90, 20, 160))
    particles = fx.Particles((12, 9))
    particles.add([(6, 4)], (0, 0), look=fx.Look(image))
    particles.draw(actual)
    expected.blit(image, (6 - image.width // 2, 4 - image.height // 2))
    first, second = (pygame.surfarray.array3d(each).astype(int) for each in (expected, actual))
    return np.abs(first - second).max()


@pytest.mark.parametrize("alpha", ["as made", None, 120])
@pytest.mark.parametrize("keyed", [False, True])
@pytest.mark.parametrize("pixel_format", FORMATS)
def test_a_surface_appears_as_it_blits(pixel_format, keyed, alpha):
    whole = pygame.Surface((8, 5), *FORMATS[pixel_format])
    for y, x in np.ndindex(5, 8):
        whole.set_at((x, y), PIXELS[y, x].tolist())
    for image in whole, whole.subsurface(0, 0, 5, 3):
        image.set_clip(1, 1, 2, 2)
        image.set_colorkey((255, 0, 255) if keyed else None)
        if alpha != "as made":
            image.set_alpha(alpha)
        assert difference_from_a_blit(image) <= (8 if pixel_format == "16-bit" else 3)


def test_the_key_of_an_8_bit_surface_is_an_index():
    image = pygame.Surface((6, 4), 0, 8)
    image.set_palette([(255, 0, 255), (255, 0, 255)])
    image.fill(1, (1, 1, 4, 2))
    image.set_colorkey(1)
    assert difference_from_a_blit(image) == 0
