# cython: boundscheck=True, wraparound=True, cdivision=False
"""What the particles are tested against and drawn on has C types too."""

from dataclasses import dataclass

from fx.particles.kernels.words import WordKernel

from libc.math cimport floor
from libc.stdint cimport uint32_t

from fx.particles.physics cimport INDEX_SHIFT


cdef struct Rules:
    double left, right, top, bottom, slack, inset, restitution, rest_speed, max_speed, range


@dataclass
cdef class Particle:
    cdef public double x, y, vx, vy
    cdef public uint32_t heat, cooling  # Heat reaches 0 as life ends.

    cdef void update(self, double gravity_x, double gravity_y, Rules rules):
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

    cdef void collide(self, double x, double y, Rules rules):
        """Bounce, if the move from (x, y) began within the walls."""
        cdef bint landed
        if max(rules.left - x, x - rules.right, rules.top - y, y - rules.bottom) <= rules.slack:
            landed = self.y >= rules.bottom
            self.x, self.vx = bounce(self.x, self.vx, rules.left, rules.right, rules)
            self.y, self.vy = bounce(self.y, self.vy, rules.top, rules.bottom, rules)
            if landed and -self.vy < rules.rest_speed:
                self.heat = 0
        if abs(self.x) > rules.range or abs(self.y) > rules.range:
            self.heat = 0


cdef (double, double) bounce(double at, double speed, double low, double high, Rules rules):
    if low <= at < high:
        return at, speed
    cdef double wall = low if at < low else high, away = 1 if at < low else -1
    at = min(max(wall + away * abs(at - wall) * rules.restitution, low), high - rules.inset)
    return at, away * min(abs(speed) * rules.restitution, rules.max_speed)


class TypedObjects(WordKernel):
    rung = "cython-typed-objects"
    Particle = Particle

    def tick(self, forces):
        cdef Particle particle
        cdef list particles = self.pool.objects
        cdef Rules rules = vars(self.physics)
        cdef double gravity_x = forces[0], gravity_y = forces[1]
        before = len(particles)
        for particle in particles:
            particle.update(gravity_x, gravity_y, rules)
        particles[:] = [particle for particle in particles if particle.heat]
        return before - len(particles)

    def plot(self, uint32_t[:, :] pixels, const uint32_t[::1] colors, int left, int top):
        cdef Particle particle
        cdef Py_ssize_t x, y, height = pixels.shape[0], width = pixels.shape[1]
        for particle in self.pool.objects:
            x, y = <int>floor(particle.x) - left, <int>floor(particle.y) - top
            if particle.heat and 0 <= x < width and 0 <= y < height:
                pixels[y, x] = colors[particle.heat >> INDEX_SHIFT]
