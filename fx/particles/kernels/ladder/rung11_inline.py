"""The update is written out in the loop, which saves a call and most attribute lookups."""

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


class Inline(WordKernel):
    rung = "python-inline"
    Particle = Particle

    def tick(self, forces: Forces) -> int:
        particles, rules = self.pool.objects, self.physics
        gravity_x, gravity_y, _ = forces
        before = len(particles)
        left, right = max(rules.left, -rules.range), min(rules.right, rules.range)
        top, bottom = max(rules.top, -rules.range), min(rules.bottom, rules.range)
        for particle in particles:
            from_x, from_y = particle.x, particle.y
            particle.vx = vx = particle.vx + gravity_x
            particle.vy = vy = particle.vy + gravity_y
            particle.x = x = from_x + vx
            particle.y = y = from_y + vy
            particle.heat -= particle.cooling
            if not (left <= x < right and top <= y < bottom):
                particle.collide(from_x, from_y, rules)
        particles[:] = [particle for particle in particles if particle.heat]
        return before - len(particles)

    def plot(self, pixels: Words, colors: Words, left: int, top: int) -> None:
        screen, palette, (height, width) = pixels.data, colors.tolist(), pixels.shape
        for particle in self.pool.objects:
            x, y = floor(particle.x) - left, floor(particle.y) - top
            if particle.heat and 0 <= x < width and 0 <= y < height:
                screen[y, x] = palette[particle.heat >> INDEX_SHIFT]
