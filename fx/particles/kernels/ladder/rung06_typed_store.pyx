"""The classic, with a typed store in place of putpixel."""

from fx.particles.kernels.words import WordKernel

from libc.math cimport floor
from libc.stdint cimport uint32_t

from fx.particles.physics cimport INDEX_SHIFT


cdef struct Particle:
    float x, y, vx, vy
    uint32_t heat, cooling  # Heat reaches 0 as life ends. A cooling of 0 flags a dead slot.
    uint32_t stuck  # It has come to rest, and is still drawn.

cdef struct Rules:
    float left, right, top, bottom, slack, inset, restitution, rest_speed, max_speed, range
    bint sticks


class TypedStore(WordKernel):
    rung = "cython-typed-store"

    def tick(self, forces):
        cdef Particle[::1] particles = self.pool.structs
        cdef Rules rules = vars(self.physics)
        cdef float gravity_x = forces[0], gravity_y = forces[1]
        cdef Py_ssize_t i, deaths = 0
        for i in range(self.pool.used):
            if particles[i].cooling:
                particles[i] = moved(particles[i], gravity_x, gravity_y, rules)
                deaths += not particles[i].cooling
        return deaths

    def plot(self, uint32_t[:, :] pixels, const uint32_t[::1] colors, int left, int top):
        cdef Particle[::1] particles = self.pool.structs
        cdef Py_ssize_t x, y, i, turn, oldest = self.pool.oldest, slots = self.pool.used
        for turn in range(oldest, oldest + slots):  # Slots are reused in turn, as a ring.
            i = turn if turn < slots else turn - slots
            if particles[i].cooling:
                x, y = <int>floor(particles[i].x) - left, <int>floor(particles[i].y) - top
                if 0 <= x < pixels.shape[1] and 0 <= y < pixels.shape[0]:
                    pixels[y, x] = colors[particles[i].heat >> INDEX_SHIFT]


cdef inline Particle moved(Particle p, float gravity_x, float gravity_y, Rules rules) noexcept:
    cdef float x = p.x, y = p.y
    if not p.stuck:
        p.vx, p.vy = p.vx + gravity_x, p.vy + gravity_y
    p.x, p.y, p.heat = x + p.vx, y + p.vy, p.heat - p.cooling
    cdef bint landed = p.y >= rules.bottom
    if landed or p.y < rules.top or not rules.left <= p.x < rules.right:
        if max(rules.left - x, x - rules.right, rules.top - y, y - rules.bottom) <= rules.slack:
            p.x, p.vx = bounce(p.x, p.vx, rules.left, rules.right, rules)
            p.y, p.vy = bounce(p.y, p.vy, rules.top, rules.bottom, rules)
            if landed and -p.vy < rules.rest_speed:
                p.vx, p.vy, p.stuck, p.heat = 0, 0, True, p.heat if rules.sticks else 0
    if p.heat == 0 or abs(p.x) > rules.range or abs(p.y) > rules.range:
        p.heat = p.cooling = 0
    return p


cdef inline (float, float) bounce(float at, float v, float low, float high, Rules rules) noexcept:
    if low <= at < high:
        return at, v
    cdef float wall = low if at < low else high, away = 1 if at < low else -1
    at = min(max(wall + away * abs(at - wall) * rules.restitution, low), high - rules.inset)
    return at, away * min(abs(v) * rules.restitution, rules.max_speed)
