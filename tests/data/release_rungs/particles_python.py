"""Particles as tutorials write them: a list of objects, each of which updates itself."""

from dataclasses import dataclass
from math import floor

from fx.particles.kernels.words import WordKernel, Words
from fx.particles.physics import INDEX_SHIFT, Forces, Physics


@dataclass
class Particle:
    x: float
    y: float
    vx: float
    vy: float
    heat: int  # reaches 0 as life ends
    cooling: int

    def update(self, gravity_x: float, gravity_y: float, rules: Physics) -> None:
        x, y = self.x, self.y
        self.vx += gravity_x
        self.vy += gravity_y
        self.x += self.vx
        self.y += self.vy
        self.heat -= self.cooling
        if not (rules.left <= self.x < rules.right and rules.top <= self.y < rules.bottom):
            self.collide(x, y, rules)
        elif abs(self.x) > rules.range or abs(self.y) > rules.range:
            self.heat = 0

    def collide(self, x: float, y: float, rules: Physics) -> None:
        """Bounce, if the move from (x, y) began within the walls."""
        if max(rules.left - x, x - rules.right, rules.top - y, y - rules.bottom) <= rules.slack:
            landed = self.y >= rules.bottom
            self.x, self.vx = bounce(self.x, self.vx, rules.left, rules.right, rules)
            self.y, self.vy = bounce(self.y, self.vy, rules.top, rules.bottom, rules)
            if landed and -self.vy < rules.rest_speed:
                self.heat = 0
        if abs(self.x) > rules.range or abs(self.y) > rules.range:
            self.heat = 0


def bounce(at: float, speed: float, low: float, high: float, rules: Physics) -> tuple[float, float]:
    if low <= at < high:
        return at, speed
    wall, away = (low, 1) if at < low else (high, -1)
    at = min(max(wall + away * abs(at - wall) * rules.restitution, low), high - rules.inset)
    return at, away * min(abs(speed) * rules.restitution, rules.max_speed)


class Objects(WordKernel):
    rung = "python-objects"
    Particle = Particle

    def tick(self, forces: Forces) -> int:
        particles, rules = self.pool.objects, self.physics
        gravity_x, gravity_y, _ = forces
        before = len(particles)
        for particle in particles:
            particle.update(gravity_x, gravity_y, rules)
        particles[:] = [particle for particle in particles if particle.heat]
        return before - len(particles)

    def plot(self, pixels: Words, colors: Words, left: int, top: int) -> None:
        screen, palette, (height, width) = pixels.data, colors.tolist(), pixels.shape
        for particle in self.pool.objects:
            x, y = floor(particle.x) - left, floor(particle.y) - top
            if particle.heat and 0 <= x < width and 0 <= y < height:
                screen[y, x] = palette[particle.heat >> INDEX_SHIFT]
