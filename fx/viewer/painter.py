"""Draws the window from the state and the panes' snapshots."""

import textwrap
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pygame
from pygame import Rect, Surface

from fx import units
from fx.core.judge import ERROR_COLORS, Frame
from fx.core.palette import ARGB, pack
from fx.terminal import printable
from fx.viewer import layout
from fx.viewer.pane import HISTORY, Snapshot
from fx.viewer.state import HELP, State

BACKGROUND, CARD, WELL = "#101218", "#1c202b", "#14171f"
TEXT, DIM, ACCENT, MEMORY = "#eceff5", "#939db2", "#6cb2ff", "#d09bff"
VERDICT_COLORS = {"identical": "#5fe08d", "within tolerance": "#b4dd6a", "different": "#ff6b6b"}
RGB_MASKS = (0xFF0000, 0xFF00, 0xFF, 0)
CAPTIONS = {
    "grid": "same seed, same tick",
    "difference": "difference from the reference: blue 1, red 4, yellow 8, white 13 or more",
    "wipe": "drag the divider; Tab changes the pair",
    "race": "same time for each, as many frames as it can",
}
ERROR_PIXELS = pack(ERROR_COLORS, ARGB)
LETTER_WIDTH = 6  # on average, in the footer
LENS_CELL, LENS_CELLS = 36, (9, 7)


class Painter:
    def __init__(self) -> None:
        self._fonts = {size: pygame.Font(None, 2 * size) for size in (15, 18, 21, 26)}
        self._render = lru_cache(maxsize=512)(self._render_text)

    def paint(self, screen: Surface, state: State, snapshots: Sequence[Snapshot]) -> None:
        """With no snapshots yet, the cards say that they are working."""
        self.screen, self.state, self.snapshots = screen, state, snapshots
        screen.fill(BACKGROUND)
        self._header()
        for place, (number, card) in enumerate(state.shown):
            for part in card.title, card.figures:
                screen.fill(CARD, part)
            self._title(number, card.title)
            if snapshots:
                self._picture(snapshots[number], card.picture, state.mode == "wipe" and place == 1)
                self._figures(snapshots[number], card.figures.inflate(-20, -12))
            else:
                self._text("working...", 21, DIM, center=card.picture.center)
        if snapshots and state.magnifying and (hit := state.under_pointer()):
            self._magnifier(snapshots[hit[0]], hit[1])
        if state.helping:
            self._help()

    def _render_text(self, text: str, size: int, color: str) -> Surface:
        # Halved from twice the size, because hinting spaces this font unevenly when it is small.
        return pygame.transform.smoothscale_by(self._fonts[size].render(text, True, color), 0.5)

    def _text(self, text: str, size: int, color: str, **place: tuple[int, int]) -> Rect:
        surface = self._render(text, size, color)
        return self.screen.blit(surface, surface.get_rect(**place))

    def _header(self) -> None:
        state, (width, height) = self.state, self.screen.size
        middle, workload = layout.HEADER // 2 + 1, state.setup.workload
        name = self._text(workload.scene, 26, TEXT, midleft=(layout.GAP, middle))
        facts = [f"{workload.size[0]}x{workload.size[1]}", f"count {workload.count:,}"]
        facts += [f"palette {state.palette}"] * bool(state.palette)
        self._text("  ·  ".join(facts), 18, DIM, midleft=(name.right + 14, middle + 1))
        mode = state.mode + ", paused" * state.paused
        self._text(mode, 21, ACCENT, midright=(width - layout.GAP, middle))
        middle = height - layout.FOOTER // 2
        problems = [each.verdict.problem for each in self.snapshots if each.verdict]
        if problem := next(filter(None, problems), None):
            self._text(problem, 18, VERDICT_COLORS["different"], midleft=(layout.GAP, middle - 9))
        elif self.snapshots:
            self._text(self._rung(), 18, TEXT, midleft=(layout.GAP, middle - 9))
        self._text(CAPTIONS[state.mode], 18, DIM, midleft=(layout.GAP, middle + 9))
        self._text("H for keys", 18, DIM, midright=(width - layout.GAP, middle + 9))

    def _rung(self) -> str:
        """How the selected pane differs from its parent, cut to the window's width."""
        record = self.snapshots[self.state.selected].record
        text = f"From {record.parent}: {record.change}" if record.change else record.summary
        room = (self.screen.width - 2 * layout.GAP) // LETTER_WIDTH
        return textwrap.shorten(printable(text), room, placeholder="...")

    def _title(self, number: int, rect: Rect) -> None:
        snapshot = self.snapshots[number] if self.snapshots else None
        name = snapshot.record.name if snapshot else self.state.setup.impls[number]
        if number == self.state.selected:
            self.screen.fill(ACCENT, (*rect.topleft, 3, rect.height))
        left = self._text(name, 21, TEXT, midleft=(rect.x + 10, rect.centery + 1))
        if snapshot is None:
            return
        label, color = f"frame {snapshot.frames_run:,}", ACCENT
        if verdict := snapshot.verdict:
            label, color = verdict.kind, VERDICT_COLORS[verdict.kind]
            if verdict.error:
                label += f", {self.state.setup.workload.kind.describe_error(verdict.error)}"
        if self._render(label, 18, color).width > rect.right - left.right - 16:
            label = label.replace("within tolerance", "within")
        self._text(label, 18, color, midright=(rect.right - 10, rect.centery + 1))

    def _pixels(self, snapshot: Snapshot) -> Frame:
        if self.state.mode == "difference" and snapshot.verdict:
            return ERROR_PIXELS.take(snapshot.verdict.differences)
        return snapshot.frame

    def _picture(self, snapshot: Snapshot, rect: Rect, right_of_divider: bool) -> None:
        pixels = self._pixels(snapshot)
        surface = Surface(pixels.shape[::-1], 0, 32, RGB_MASKS)
        pygame.surfarray.pixels2d(surface).T[...] = pixels
        shrinking = rect.width < surface.width
        scale = pygame.transform.smoothscale if shrinking else pygame.transform.scale
        alike = self.screen.get_masks() == RGB_MASKS and self.screen.get_bitsize() == 32
        if alike and not right_of_divider and self.screen.get_rect().contains(rect):
            scale(surface, rect.size, self.screen.subsurface(rect))
            return
        scaled = scale(surface, rect.size)
        x = self.state.divider_x if right_of_divider else rect.x
        self.screen.blit(scaled, (x, rect.y), (x - rect.x, 0, rect.right - x, rect.height))
        if right_of_divider:
            self.screen.fill(CARD, (x - 2, rect.y, 4, rect.height))
            self.screen.fill(TEXT, (x - 1, rect.y, 2, rect.height))
            pygame.draw.aacircle(self.screen, TEXT, (x, rect.centery), 9)

    def _figures(self, snapshot: Snapshot, rect: Rect) -> None:
        slowest = max(each.seconds for each in self.snapshots)
        figures = {
            "per frame": units.duration(snapshot.seconds),
            "speed-up": units.times(slowest / snapshot.seconds),
            "memory": units.memory(snapshot.memory[-1]),
            "live": f"{snapshot.count:,}",
        }
        for column, (label, figure) in enumerate(figures.items()):
            x = rect.x + column * (rect.width + 10) // 4
            self._text(figure, 21, TEXT, topleft=(x, rect.y + 2))
            self._text(label, 15, (ACCENT, DIM, MEMORY, DIM)[column], topleft=(x, rect.y + 20))
        well = Rect(rect.x, rect.y + 36, rect.width // 2 - 5, rect.height - 38)
        usual_worst = sorted(snapshot.times)[len(snapshot.times) * 9 // 10]
        self._graph(snapshot.times, 1.5 * usual_worst, well, ACCENT)
        # One scale for all panes' memory, so that a dynamic pool is seen against a static one.
        most = max(max(each.memory) for each in self.snapshots)
        self._graph(snapshot.memory, 1.1 * most, well.move(well.width + 10, 0), MEMORY)

    def _graph(self, values: Sequence[float], top: float, rect: Rect, color: str) -> None:
        self.screen.fill(WELL, rect)
        recent = np.minimum(values[::-3], top)
        xs = rect.right - 1 - np.arange(len(recent)) * 3 * (rect.width - 1) // HISTORY
        ys = (rect.bottom - 1 - recent * ((rect.height - 1) / top)).astype(int)
        if len(recent) > 1:
            points = list(zip(xs.tolist(), ys.tolist(), strict=True))
            pygame.draw.lines(self.screen, color, False, points)

    def _magnifier(self, snapshot: Snapshot, card: layout.Card) -> None:
        (columns, rows), pixels = LENS_CELLS, self._pixels(snapshot)
        x, y = map(int, self.state.in_frame(card))
        lens = Rect(0, 0, columns * LENS_CELL + 12, rows * LENS_CELL + 34)
        lens.topleft = self.state.pointer[0] + 20, self.state.pointer[1] + 20
        if lens.right > self.screen.width:
            lens.right = self.state.pointer[0] - 20
        lens.clamp_ip(self.screen.get_rect())
        self._panel(lens)
        verdict, kind, values = snapshot.verdict, "red, green, blue", None
        if verdict and self.state.mode == "difference":
            kind, values = "error", verdict.differences
        elif verdict and verdict.levels is not None and len(verdict.levels) == 1:
            kind, values = "level", verdict.levels[0]
        sampled = not snapshot.record.exact
        caption = f"x {x}, y {y}: {kind}" + "; framed are computed" * sampled
        self._text(caption, 18, TEXT, topleft=(lens.x + 8, lens.y + 8))
        for row, column in np.ndindex(rows, columns):
            at = y + row - rows // 2, x + column - columns // 2
            if not (0 <= at[0] < pixels.shape[0] and 0 <= at[1] < pixels.shape[1]):
                continue
            cell = Rect(lens.x + 6 + column * LENS_CELL, lens.y + 28 + row * LENS_CELL, 35, 35)
            rgb = [int(pixels[at]) >> shift & 255 for shift in ARGB[:3]]
            ink = "#000000" if np.dot(rgb, (0.3, 0.6, 0.1)) > 125 else "#ffffff"
            self.screen.fill(rgb, cell)
            label, size = (
                ("\n".join(map(str, rgb)), 15) if values is None else (str(values[at]), 18)
            )
            self._text(label, size, ink, center=cell.center)
            if sampled and at[0] % 2 == at[1] % 2 == 0:
                pygame.draw.rect(self.screen, ink, cell, 2)

    def _help(self) -> None:
        panel = Rect(0, 0, 470, 21 * len(HELP) + 26)
        panel.center = self.screen.get_rect().center
        self._panel(panel)
        for line, (keys, action) in enumerate(HELP.items()):
            y = panel.y + 16 + 21 * line
            self._text(keys, 21, ACCENT, topright=(panel.x + 110, y))
            self._text(action, 21, TEXT, topleft=(panel.x + 126, y))

    def _panel(self, rect: Rect) -> None:
        pygame.draw.rect(self.screen, CARD, rect, border_radius=6)
        pygame.draw.rect(self.screen, DIM, rect, 1, border_radius=6)
