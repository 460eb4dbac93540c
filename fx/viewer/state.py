"""What the viewer shows, and how keys and the mouse change that."""

from collections.abc import Sequence
from dataclasses import replace

from fx.core import palette
from fx.measure.workloads import Workload
from fx.scenery import SCENES
from fx.scenery.touch import Point
from fx.viewer import ladder, layout
from fx.viewer.ladder import runnable
from fx.viewer.runner import FrameInput, Setup

MOST_PANES = 6
MODE_KEYS = {"g": "grid", "d": "difference", "w": "wipe", "t": "race"}
HELP = {
    "Space": "pause",
    "Right": "one step",
    "R": "restart",
    "S": "next scene (Shift: previous)",
    "1 to 6, Tab": "select a pane",
    "I": "its next implementation (Shift: previous)",
    "[, ]": "its parent on the ladder, or the next rung",
    "L": "compare it with its parent",
    "Up, Down": "double or halve the count",
    "P": "next palette (Shift: previous)",
    "G, D, W, T": "grid, difference, wipe, race",
    "M": "magnifier",
    "Mouse": "drag a charge or the wipe, or set off a burst",
    "H": "this help",
    "Esc, Q": "quit",
}
DIVIDER_GRIP = 14


class State:
    def __init__(self, setup: Setup, window: layout.Size, mode: str = "grid") -> None:
        self.setup, self.window = setup, window
        self.open = True
        self.paused = self.magnifying = self.helping = False
        self.palette: str | None = None
        self.selected = 0
        #: What each pane runs, which for "auto" is known only once it has drawn.
        self.running: tuple[str, ...] = ()
        self.divider = 0.5
        self.pointer = (-1, -1)
        self._impls_by_effect: dict[str, tuple[str, ...]] = {}
        self._steps = 0
        self._stale = True
        self._clicks: list[Point] = []
        self._dragging: layout.Card | None = None
        self._wiping = False
        self._set_mode(mode)

    @property
    def shown(self) -> list[tuple[int, layout.Card]]:
        """The panes on screen, by number. A wipe shows the selected one and the next."""
        count, frame = len(self.setup.impls), self.setup.workload.size
        if self.mode == "wipe":
            pair = self.selected, (self.selected + 1) % count
            return list(zip(pair, layout.wipe_cards(self.window, frame), strict=True))
        return list(enumerate(layout.cards(self.window, frame, count)))

    @property
    def divider_x(self) -> int:
        picture = self.shown[0][1].picture
        return picture.x + round(self.divider * picture.width)

    def under_pointer(self) -> tuple[int, layout.Card] | None:
        hits = [(n, card) for n, card in self.shown if card.picture.collidepoint(self.pointer)]
        return hits[self.mode == "wipe" and self.pointer[0] >= self.divider_x] if hits else None

    def in_frame(self, card: layout.Card) -> Point:
        """The pointer, in the effect's pixels."""
        (x, y), (width, height) = self.pointer, self.setup.workload.size
        picture = card.picture
        return (x - picture.x) * width / picture.w, (y - picture.y) * height / picture.h

    def next_input(self) -> FrameInput | None:
        """None while there is nothing to compute."""
        ticks = int(not self.paused or self._steps > 0)
        if not (ticks or self._stale):
            return None
        dragged_to = self.in_frame(self._dragging) if self._dragging else None
        frame_input = FrameInput(ticks, self.palette, tuple(self._clicks), dragged_to)
        self._steps, self._stale, self._clicks = max(self._steps - 1, 0), False, []
        return frame_input

    def press(self, key: str, shift: bool = False) -> None:
        """`key` is pygame's name for it."""
        turn, setup = -1 if shift else 1, self.setup
        match key:
            case "escape" if self.helping:
                self.helping = False
            case "escape" | "q":
                self.open = False
            case "space":
                self.paused = not self.paused
            case "right":
                self.paused = True
                self._steps += 1
            case "r":
                self.setup = replace(setup, restarts=setup.restarts + 1)
            case "s":
                self._set_scene(_after(list(SCENES), setup.workload.scene, turn))
            case "tab":
                self.selected = (self.selected + turn) % len(setup.impls)
            case "1" | "2" | "3" | "4" | "5" | "6" if int(key) <= len(setup.impls):
                self.selected = int(key) - 1
            case "i":
                names = ["auto", *runnable(setup.workload)]
                self._set_impl(_after(names, setup.impls[self.selected], turn))
            case "[" | "]" | "page down" | "page up":
                step = ladder.parent if key in ("[", "page down") else ladder.child
                self._set_impl(
                    step(setup.workload, self._selected_impl) or setup.impls[self.selected]
                )
            case "l" if parent := ladder.parent(setup.workload, self._selected_impl):
                self.setup, self.selected = replace(setup, impls=(parent, self._selected_impl)), 1
            case "up" | "down":
                most = setup.workload.kind.most
                count = setup.workload.count * 2 if key == "up" else setup.workload.count // 2
                workload = replace(setup.workload, count=min(max(count, 1), most))
                self.setup = replace(setup, workload=workload)
            case "p":
                self.palette = _after([None, *palette.NAMES], self.palette, turn)
            case "g" | "d" | "w" | "t":
                self._set_mode("grid" if self.mode == MODE_KEYS[key] else MODE_KEYS[key])
            case "m":
                self.magnifying = not self.magnifying
            case "h" | "f1":
                self.helping = not self.helping
        self._stale |= key == "p" or self.setup != setup

    def mouse_down(self, position: tuple[int, int]) -> None:
        self.pointer = position
        if hit := self.under_pointer():
            if self.mode == "wipe" and abs(position[0] - self.divider_x) <= DIVIDER_GRIP:
                self._wiping = True
            else:
                self._dragging, self._stale = hit[1], True
                self._clicks.append(self.in_frame(hit[1]))
        for number, card in self.shown:
            if self.mode != "wipe" and card.whole.collidepoint(position):
                self.selected = number

    def mouse_move(self, position: tuple[int, int]) -> None:
        self.pointer = position
        self._stale |= self._dragging is not None
        if self._wiping:
            picture = self.shown[0][1].picture
            self.divider = min(max((position[0] - picture.x) / picture.width, 0), 1)

    def mouse_up(self) -> None:
        self._dragging, self._wiping = None, False

    @property
    def _selected_impl(self) -> str:
        impl = self.setup.impls[self.selected]
        return self.running[self.selected] if impl == "auto" and self.running else impl

    def _set_impl(self, name: str) -> None:
        impls = list(self.setup.impls)
        impls[self.selected] = name
        self.setup = replace(self.setup, impls=tuple(impls))

    def _set_mode(self, mode: str) -> None:
        self.mode, self.setup = mode, replace(self.setup, racing=mode == "race")

    def _set_scene(self, scene: str) -> None:
        """Panes keep their implementations, as far as those can run the scene."""
        before = self.setup.workload
        self._impls_by_effect[before.effect] = self.setup.impls
        alike = (SCENES[scene].effect, SCENES[scene].count) == (
            before.effect,
            SCENES[before.scene].count,
        )
        workload = Workload.of(scene, before.size, before.count if alike else None)
        names = ["auto", *runnable(workload)]
        kept = tuple(
            name for name in self._impls_by_effect.get(workload.effect, ()) if name in names
        )
        impls = kept or showcase(workload)
        self.setup = replace(self.setup, workload=workload, impls=impls)
        self.selected = min(self.selected, len(impls) - 1)


def showcase(workload: Workload) -> tuple[str, ...]:
    names = runnable(workload)
    return tuple(name for name in workload.kind.showcase if name in names) or ("auto",)


def _after[Item](items: Sequence[Item], current: Item, turn: int) -> Item:
    return items[(items.index(current) + turn) % len(items)] if current in items else items[0]
