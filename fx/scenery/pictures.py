"""The pictures that scenes are shown over, computed at any size."""

import numpy as np
from numpy.typing import NDArray

from fx.scenery.scene import CLASSIC_SIZE, Size

Floats = NDArray[np.float32]
Color = tuple[int, int, int]


class Picture:
    """Paints in the classic frame's pixels, with x counted from the middle."""

    def __init__(self, size: Size, sky: list[Color]) -> None:
        width, height = size
        self.pixel = CLASSIC_SIZE[1] / height
        self.x = (np.arange(width, dtype=np.float32) + 0.5 - width / 2) * self.pixel
        self.y = (np.arange(height, dtype=np.float32)[:, None] + 0.5) * self.pixel
        heights = np.linspace(0, CLASSIC_SIZE[1], len(sky))
        column = np.stack([np.interp(self.y, heights, channel) for channel in np.transpose(sky)], 2)
        self.rgb: Floats = column.astype(np.float32).repeat(width, axis=1)

    def tint(self, color: Color, share: Floats) -> None:
        self.rgb += (np.array(color, np.float32) - self.rgb) * share[..., None]

    def fill(self, color: Color, depth: Floats) -> None:
        """`depth` is how far each point is inside the shape."""
        self.tint(color, np.clip(depth / self.pixel + 0.5, 0, 1))

    def stars(self, count: int) -> None:
        random = np.random.default_rng(0)
        rows, columns = (random.random((2, count)).T ** (2, 1) * self.rgb.shape[:2]).T.astype(int)
        self.rgb[rows // 2, columns] += random.uniform(40, 150, (count, 1))

    def finish(self) -> NDArray[np.uint8]:
        return (self.rgb + 0.5).clip(0, 255).astype(np.uint8)


def campsite(size: Size) -> NDArray[np.uint8]:
    """Hills and firs at dusk, and logs in the light of a fire."""
    picture = Picture(size, [(10, 14, 40), (34, 40, 84), (150, 88, 96), (220, 130, 80)])
    x, y = picture.x, picture.y
    picture.stars(70)
    picture.fill((44, 38, 72), y - 120 - 11 * np.sin(x / 41 + 1) - 4 * np.sin(x / 13))
    firs = 134 - 9 * np.abs(np.sin(x / 57)) * (2 + np.sin(np.floor(x / 9) * 2.3))
    picture.fill((14, 20, 30), (y - firs - 5 * np.abs(x % 9 - 4.5)) / 5)
    picture.fill((22, 26, 24), y - 152 - 2 * np.sin(x / 50))
    picture.tint((150, 78, 30), 0.75 * np.exp(-((x / 62) ** 2) - ((y - 173) / 13) ** 2))
    for slope, bark in (0.22, (44, 24, 14)), (-0.2, (68, 36, 18)):
        picture.fill(bark, np.minimum(3.5 - np.abs(y - 171 - slope * x), 27 - np.abs(x)))
    return picture.finish()


def skyline(size: Size) -> NDArray[np.uint8]:
    """A city at night."""
    picture = Picture(size, [(3, 4, 16), (8, 10, 34), (22, 20, 58), (72, 42, 78)])
    x, y = picture.x, picture.y
    picture.stars(50)
    picture.fill((24, 20, 46), y - 166 - 11 * np.sin(np.floor(x / 11) ** 2 * 1.7))
    roofs = 177 + 12 * np.sin(np.floor(x / 16) ** 2 * 2.9 + 1)
    picture.fill((7, 7, 16), y - roofs)
    lit = np.sin(np.floor(x / 4) ** 2 * 1.3 + np.floor(y / 5) ** 2 * 7.1 * np.floor(x / 4)) > 0.8
    panes = (np.abs(x % 4 - 2) < 1) & (np.abs(y % 5 - 2) < 1) & (y > roofs + 3)
    picture.tint((235, 190, 100), np.float32(0.6) * (lit & panes))
    return picture.finish()


def autumn(size: Size) -> NDArray[np.uint8]:
    """Hills under a pale sky."""
    picture = Picture(size, [(92, 140, 190), (170, 198, 215), (238, 226, 200)])
    x, y = picture.x, picture.y
    picture.fill((140, 152, 160), y - 135 - 12 * np.sin(x / 47) - 3 * np.sin(x / 15))
    picture.fill((96, 106, 70), y - 168 - 8 * np.sin(x / 63 + 2))
    return picture.finish()
