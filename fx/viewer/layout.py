"""Where everything goes in the window."""

import math
from dataclasses import dataclass
from functools import lru_cache

from pygame import Rect

Size = tuple[int, int]

GAP = 12
HEADER, FOOTER = 40, 48
TITLE, FIGURES = 28, 92
#: Narrower than this, a pane's figures would run into each other.
LEAST_WIDTH = 300
LEAST_PICTURE = 60
#: Room for the help.
LEAST_HEIGHT = 350


@dataclass(frozen=True)
class Card:
    title: Rect
    picture: Rect
    figures: Rect

    @property
    def whole(self) -> Rect:
        return self.title.union(self.figures)


@lru_cache(maxsize=8)
def cards(window: Size, frame: Size, count: int) -> list[Card]:
    """The grid that shows the pictures largest."""
    scales = {n: _scale(window, frame, count, n) for n in range(1, count + 1)}
    # A grid with a hole in it has to be clearly larger to be chosen.
    columns = max(scales, key=lambda n: scales[n] * (0.8 if count % n else 1))
    scale = scales[columns]
    # Whole multiples keep every pixel the same size, and are worth a little unused room.
    scale = math.floor(scale) if math.floor(scale) >= 0.8 * scale > 0 else scale
    size = [max(1, int(side * scale)) for side in frame]
    width, height = max(size[0], LEAST_WIDTH), TITLE + size[1] + FIGURES
    rows = math.ceil(count / columns)
    top = HEADER + max(0, window[1] - HEADER - FOOTER - rows * (height + GAP) + GAP) // 2
    found = []
    for index in range(count):
        row, column = divmod(index, columns)
        in_row = min(columns, count - row * columns)
        x = (window[0] - in_row * (width + GAP) + GAP) // 2 + column * (width + GAP)
        y = top + row * (height + GAP)
        picture = Rect(x + (width - size[0]) // 2, y + TITLE, *size)
        found.append(
            Card(Rect(x, y, width, TITLE), picture, Rect(x, picture.bottom, width, FIGURES))
        )
    return found


def wipe_cards(window: Size, frame: Size) -> list[Card]:
    """Two cards that share one picture."""
    (card,) = cards(window, frame, 1)
    width = max(card.title.width // 2, LEAST_WIDTH)
    return [
        Card(
            Rect(x, card.title.y, width, TITLE),
            card.picture,
            Rect(x, card.figures.y, width, FIGURES),
        )
        for x in (card.title.centerx - width, card.title.centerx)
    ]


def best_window(desktop: Size, frame: Size, count: int) -> Size:
    """A window that the cards fill, at about twice the classic size if the desktop has room."""
    room = min(desktop[0] - 40, 1500), min(desktop[1] - 90, 1000 if count > 1 else 820)
    first, *others = (card.whole for card in cards(room, frame, count))
    used = first.unionall(others)
    least = least_window(count)
    return max(used.width + 2 * GAP, least[0]), max(used.height + HEADER + FOOTER, least[1])


def page_for(window: Size, count: int) -> Size:
    """The size to lay out in. A window that is too small shows a larger page, scaled down."""
    zoom = max(1, *(least / side for least, side in zip(least_window(count), window, strict=True)))
    return math.ceil(window[0] * zoom), math.ceil(window[1] * zoom)


def least_window(count: int) -> Size:
    rows = math.ceil(count / 2)
    height = HEADER + FOOTER + rows * (TITLE + FIGURES + GAP + LEAST_PICTURE)
    return 2 * LEAST_WIDTH + 2 * GAP, max(height, LEAST_HEIGHT)


def _scale(window: Size, frame: Size, count: int, columns: int) -> float:
    rows = math.ceil(count / columns)
    width = (window[0] - GAP) // columns - GAP
    height = (window[1] - HEADER - FOOTER + GAP) // rows - GAP - TITLE - FIGURES
    fits = width >= LEAST_WIDTH - GAP or columns == 1
    return min(width / frame[0], height / frame[1]) if fits else -math.inf
